// SPDX-License-Identifier: GPL-2.0
/* Times and durations, as people type them and as our commands print them. */
#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <strings.h>
#include <time.h>

#include "base/moment.h"

#define SECOND ((s64)NSEC_PER_SEC)
#define DIGITS "0123456789"

/* Sums and differences of two such times cannot overflow. As a date, it is in 2116. */
#define MAX_TIME (INT64_MAX / 2)

static const char unknown_form[] =
	"use a form such as 14:05, '2025-03-01 14:05:30', 2025-03-01T13:05:30Z, -5m, or seconds since boot";

static const struct unit {
	const char *names[6];
	s64 length;
} units[] = {
	{ { "ns" }, 1 },
	{ { "us" }, 1000 },
	{ { "ms" }, 1000000 },
	{ { "s", "sec", "secs", "second", "seconds" }, SECOND },
	{ { "m", "min", "mins", "minute", "minutes" }, 60 * SECOND },
	{ { "h", "hr", "hrs", "hour", "hours" }, 3600 * SECOND },
	{ { "d", "day", "days" }, 86400 * SECOND },
	{ { "w", "week", "weeks" }, 7 * 86400 * SECOND },
};

/* Each take_*() moves *@text past what it reads, and not at all if it fails. */
static void skip_blanks(const char **text)
{
	*text += strspn(*text, " ");
}

static bool take_word(const char **text, const char *word)
{
	size_t length = strlen(word);

	if (strncasecmp(*text, word, length) || isalpha((u8)(*text)[length]))
		return false;
	*text += length;
	return true;
}

static bool take_unit(const char **text, s64 *length)
{
	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		for (const char *const *name = units[i].names; *name; name++)
			if (take_word(text, *name)) {
				*length = units[i].length;
				return true;
			}
	return false;
}

/* Any decimals, as that part of @unit. */
static s64 take_fraction(const char **text, s64 unit)
{
	size_t count = **text == '.' ? strspn(*text + 1, DIGITS) : 0;
	s64 part = 0;

	for (size_t i = count; i; i--)
		part = (part + ((*text)[i] - '0') * unit) / 10;
	*text += count ? count + 1 : 0;
	return part;
}

static bool take_number(const char **text, s64 unit, s64 *value)
{
	const char *at = *text;
	s64 whole = 0;

	if (!isdigit((u8)*at))
		return false;
	for (; isdigit((u8)*at); at++) {
		if (whole > (MAX_TIME / unit - (*at - '0')) / 10)
			return false;
		whole = 10 * whole + (*at - '0');
	}
	*value = whole * unit + take_fraction(&at, unit);
	*text = at;
	return *value <= MAX_TIME;
}

static bool is_number(const char *text, s64 unit, const char *suffix, s64 *value)
{
	return take_number(&text, unit, value) && !strcmp(text, suffix);
}

/* One or more numbers, each with its unit. */
static bool take_duration(const char **text, s64 *duration)
{
	const char *at = *text;

	*duration = 0;
	do {
		const char *after = at + strspn(at, DIGITS ".");
		const char *number_end = after;
		s64 unit, part;

		skip_blanks(&after);
		if (!take_unit(&after, &unit) || !take_number(&at, unit, &part) ||
		    at != number_end || part > MAX_TIME - *duration)
			return false;
		*duration += part;
		at = after;
		skip_blanks(&at);
	} while (isdigit((u8)*at));
	*text = at;
	return true;
}

bool duration_parse(const char *text, s64 *duration)
{
	return is_number(text, SECOND, "", duration) || (take_duration(&text, duration) && !*text);
}

/* strptime() may have changed some fields by the time that it fails. */
static bool take_fields(const char **text, const char *format, struct tm *fields)
{
	struct tm changed = *fields;
	const char *end = strptime(*text, format, &changed);

	if (!end)
		return false;
	*text = end;
	*fields = changed;
	return true;
}

/* A date and time as typed. What was left out is that of today's midnight. */
struct calendar {
	struct tm fields;
	s64 fraction;
	bool has_zone;
	long zone;		/* seconds east of UTC */
};

static void set_day(struct calendar *calendar, int days_ago)
{
	time_t now = time(NULL) + calendar->zone;
	struct tm day;

	if (calendar->has_zone)
		gmtime_r(&now, &day);
	else
		localtime_r(&now, &day);
	day.tm_mday -= days_ago;
	timegm(&day);
	calendar->fields = (struct tm){
		.tm_year = day.tm_year, .tm_mon = day.tm_mon, .tm_mday = day.tm_mday
	};
}

static bool take_date(const char **text, struct calendar *calendar)
{
	if (take_word(text, "yesterday")) {
		set_day(calendar, 1);
		return true;
	}
	set_day(calendar, 0);
	return take_word(text, "today") || take_fields(text, "%Y-%m-%d", &calendar->fields) ||
	       take_fields(text, "%b %d", &calendar->fields);
}

static bool take_time_of_day(const char **text, struct calendar *calendar)
{
	if (!take_fields(text, "%H:%M:%S", &calendar->fields))
		return take_fields(text, "%H:%M", &calendar->fields);
	calendar->fraction = take_fraction(text, SECOND);
	return true;
}

static void take_zone(const char **text, struct calendar *calendar)
{
	struct tm fields = {};

	if (take_word(text, "UTC") || take_word(text, "GMT") || take_word(text, "z") ||
	    take_fields(text, "%z", &fields)) {
		calendar->zone = fields.tm_gmtoff;
		calendar->has_zone = true;
	}
}

static bool read_calendar(const char *text, struct calendar *calendar)
{
	bool has_date = take_date(&text, calendar);
	bool has_time;

	if (has_date && toupper((u8)*text) == 'T' && isdigit((u8)text[1]))
		text++;
	has_time = take_time_of_day(&text, calendar);
	skip_blanks(&text);
	take_zone(&text, calendar);
	return (has_date || has_time) && !*text && labs(calendar->zone) < 86400;
}

/* mktime() and timegm() turn what does not exist, such as 30 February, into something else. */
static bool to_seconds(const struct calendar *calendar, int is_summer, time_t *seconds)
{
	const struct tm *typed = &calendar->fields;
	struct tm found = *typed;

	found.tm_isdst = is_summer;
	*seconds = calendar->has_zone ? timegm(&found) - calendar->zone : mktime(&found);
	return found.tm_mday == typed->tm_mday && found.tm_hour == typed->tm_hour &&
	       found.tm_min == typed->tm_min;
}

static const char *parse_calendar(const char *text, bool latest, s64 *real)
{
	struct calendar calendar = {};
	time_t seconds = 0, candidate;
	bool exists = false;

	/* The zone comes last, but tells which day today is. */
	if (!read_calendar(text, &calendar) ||
	    (calendar.has_zone && !read_calendar(text, &calendar)))
		return unknown_form;

	/* When summer time ends, an hour comes twice. */
	for (int is_summer = 0; is_summer <= 1; is_summer++) {
		if (!to_seconds(&calendar, is_summer, &candidate))
			continue;
		if (!exists || (candidate > seconds) == latest)
			seconds = candidate;
		exists = true;
	}
	if (!exists)
		return "there is no such date, or the clocks skipped that time";
	if (seconds < -86400 || seconds >= MAX_TIME / SECOND)
		return "the year must be from 1970 to 2115";
	*real = seconds * SECOND + calendar.fraction;
	return NULL;
}

static const char *parse_moment(const char *text, bool latest, struct moment *moment)
{
	size_t digits = strspn(text, DIGITS);
	const char *rest = text;

	*moment = (struct moment){ .base = MOMENT_AGO };
	if (!strcasecmp(text, "now"))
		return NULL;
	if (*text == '-')
		return duration_parse(text + 1, &moment->time) ? NULL : unknown_form;

	moment->base = MOMENT_RECORDS;
	if (!text[digits] && digits >= 10 && digits < 19)
		return "write @N for seconds since 1970, or Nns for nanoseconds since boot";
	if (is_number(text, SECOND, "", &moment->time) || is_number(text, 1, "ns", &moment->time))
		return NULL;

	moment->base = MOMENT_AGO;
	if (take_duration(&rest, &moment->time)) {
		if (!*rest)
			return "for so long ago, put '-' before it; seconds since boot have no unit";
		return strcasecmp(rest, "ago") ? unknown_form : NULL;
	}

	moment->base = MOMENT_WALL;
	if (*text == '@')
		return is_number(text + 1, SECOND, "", &moment->time) ? NULL : unknown_form;
	if (digits == 19 && is_number(text, 1, "", &moment->time))
		return NULL;
	return parse_calendar(text, latest, &moment->time);
}

const char *moment_parse(const char *text, bool latest, struct moment *moment)
{
	const char *point = strchr(text, '.');
	const char *problem;

	skip_blanks(&text);
	problem = parse_moment(text, latest, moment);

	/* show cuts its times to six decimals, and a window up to a record includes it. */
	if (latest && moment->base != MOMENT_AGO && point && strspn(point + 1, DIGITS) == 6)
		moment->time += 999;
	return problem;
}
