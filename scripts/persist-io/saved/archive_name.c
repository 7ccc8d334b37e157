// SPDX-License-Identifier: GPL-2.0
/* The names of an archive's files. They are a stored format. */
#include <ctype.h>
#include <stdlib.h>
#include <time.h>

#include "saved/archive_name.h"

#define DATE_SIZE sizeof("20260105T120000Z")
/* Between the event and the number: '#' is a digit, and 'x' a hexadecimal one. */
#define MIDDLE ".########T######Z-########T######Z.xxxxxxxx-"
/* In 2106. Nanoseconds fit with room to spare. */
#define LAST_SECOND 0xffffffffULL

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

static int number_at(const char *text, int digits)
{
	int number = 0;

	while (digits--)
		number = 10 * number + *text++ - '0';
	return number;
}

static s64 date_at(const char *text)
{
	struct tm utc = {
		.tm_year = number_at(text, 4) - 1900,
		.tm_mon = number_at(text + 4, 2) - 1,
		.tm_mday = number_at(text + 6, 2),
		.tm_hour = number_at(text + 9, 2),
		.tm_min = number_at(text + 11, 2),
		.tm_sec = number_at(text + 13, 2),
	};

	return timegm(&utc);
}

/* Not sscanf(), which would be most of the time that a short window takes among many files. */
bool archive_name_parse(struct archive_name *name, const char *text)
{
	const char *middle = strchrnul(text, '.'), *at = middle;
	char *end;

	if (middle - text >= (long)sizeof(name->event))
		return false;
	for (const char *form = MIDDLE; *form; form++, at++)
		if (*form == '#' ? !isdigit((u8)*at) : *form == 'x' ? !isxdigit((u8)*at) : *at != *form)
			return false;
	*name = (struct archive_name){
		.from = date_at(middle + 1),
		.to = date_at(middle + 1 + DATE_SIZE),
		.stamp = strtoul(middle + 1 + 2 * DATE_SIZE, NULL, 16),
		.number = strtoull(at, &end, 10),
	};
	memcpy(name->event, text, middle - text);
	return *at >= '1' && *at <= '9' && !strcmp(end, ".data") && name->from <= LAST_SECOND &&
	       name->to <= LAST_SECOND;
}
