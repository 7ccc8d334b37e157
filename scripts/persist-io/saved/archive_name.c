// SPDX-License-Identifier: GPL-2.0
/* The names of an archive's files. They are a stored format. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "saved/archive_name.h"

#define DATE_SIZE sizeof("20260105T120000Z")

static const char *print_date(char text[DATE_SIZE], u64 seconds)
{
	const time_t moment = seconds;
	struct tm utc = {};

	gmtime_r(&moment, &utc);
	return strftime(text, DATE_SIZE, "%Y%m%dT%H%M%SZ", &utc) ? text : "";
}

char *archive_name_print(const struct archive_name *name)
{
	char from[DATE_SIZE], to[DATE_SIZE];

	return xasprintf("%s.%s-%s.%08x-%llu.data", name->event, print_date(from, name->from),
			 print_date(to, name->to), name->stamp, name->number);
}

static bool take_date(const char **text, u64 *seconds)
{
	struct tm utc = {};
	int length = 0;

	if (sscanf(*text, "%*1[.-]%4d%2d%2dT%2d%2d%2dZ%n", &utc.tm_year, &utc.tm_mon, &utc.tm_mday,
		   &utc.tm_hour, &utc.tm_min, &utc.tm_sec, &length) != 6 || !length ||
	    utc.tm_year < 1970 || utc.tm_year > 2100)
		return false;
	utc.tm_year -= 1900;
	utc.tm_mon--;
	*seconds = timegm(&utc);
	*text += length;
	return true;
}

bool archive_name_parse(struct archive_name *name, const char *text)
{
	const char *at = strchrnul(text, '.');
	char *again;
	bool is_same;

	*name = (struct archive_name){};
	if (at - text >= (long)sizeof(name->event))
		return false;
	memcpy(name->event, text, at - text);
	if (!take_date(&at, &name->from) || !take_date(&at, &name->to) ||
	    sscanf(at, ".%8x-%19llu", &name->stamp, &name->number) != 2)
		return false;
	again = archive_name_print(name);
	is_same = !strcmp(again, text);
	free(again);
	return is_same;
}
