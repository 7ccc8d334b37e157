// SPDX-License-Identifier: GPL-2.0
/*
 * Words, sizes and process names, as every file of ours reads and prints them.
 */
#include <linux/ctype.h>
#include <linux/overflow.h>
#include <linux/string.h>
#include <linux/string_helpers.h>

#include "lib/text.h"

/* The next word of *@rest, which is cut up in place; NULL after the last. */
char *persistent_text_word(char **rest)
{
	char *word;

	do {
		word = strsep(rest, PERSISTENT_SEPARATORS);
	} while (word && !*word);
	return word;
}

/* Just past the first @close after @open, or NULL if the line has none. */
static const char *past(const char *open, char close)
{
	const char stops[] = { close, '\n', '\0' };
	const char *end = open + 1 + strcspn(open + 1, stops);

	return *end == close ? end + 1 : NULL;
}

/* Just past the bracket that closes the one at @at, or NULL. Quotes hide brackets. */
const char *persistent_text_past_brackets(const char *at)
{
	unsigned int depth = 0;

	do {
		if (!*at || *at == '\n')
			return NULL;
		depth += (*at == '(') - (*at == ')');
		at = *at == '"' || *at == '\'' ? past(at, *at) : at + 1;
	} while (at && depth);
	return at;
}

/* The slash that opens a PMU's terms, if @word names a PMU's event or removes one. */
static const char *pmu_slash(const char *word)
{
	const char *name = word + (*word == '!'), *at = name;

	while (isascii(*at) && (isalnum(*at) || *at == '_' || *at == '.' || *at == '-'))
		at++;
	return at > name && *at == '/' ? at : NULL;
}

/*
 * As persistent_text_word(), but brackets, double quotes and a PMU's slashes hold
 * a word together. *@unclosed is one of those that has no partner, or NULL.
 */
char *persistent_text_held_word(char **rest, const char **unclosed)
{
	const char *at, *slash;
	char *word;

	*unclosed = NULL;
	if (!*rest)
		return NULL;
	word = *rest + strspn(*rest, PERSISTENT_SEPARATORS);
	slash = pmu_slash(word);
	for (at = word; *at && !strchr(PERSISTENT_SEPARATORS, *at);) {
		const char *next = at + 1;

		if (*at == '(')
			next = persistent_text_past_brackets(at);
		else if (*at == '"' || at == slash)
			next = past(at, *at);
		if (!next)
			*unclosed = at;
		at = next ?: strchrnul(at, '\n');
	}
	*rest = *at ? word + (at - word) + 1 : NULL;
	word[at - word] = '\0';
	return *word ? word : NULL;
}

/* A process chooses its own name, so it may hold newlines and terminal escapes. */
const char *persistent_text_comm(char out[PERSISTENT_COMM_SIZE], const char *comm)
{
	int len = string_escape_str(comm, out, PERSISTENT_COMM_SIZE - 1,
				    ESCAPE_OCTAL | ESCAPE_NAP | ESCAPE_APPEND, "\\");

	out[min(len, PERSISTENT_COMM_SIZE - 1)] = '\0';
	return out;
}

/* Unlike memparse(), this notices overflow and does not read 010 as octal. */
int persistent_parse_size(const char *text, u64 *bytes)
{
	static const char units[] = "kmgt";
	const char *unit;
	u64 value = 0;

	if (!isdigit(*text))
		return -EINVAL;
	for (; isdigit(*text); text++)
		if (check_mul_overflow(value, 10ULL, &value) ||
		    check_add_overflow(value, (u64)(*text - '0'), &value))
			return -ERANGE;

	unit = *text ? strchr(units, tolower(*text)) : NULL;
	if (unit) {
		if (check_mul_overflow(value, 1ULL << (10 * (unit - units + 1)), &value))
			return -ERANGE;
		text++;
	}
	if (*text && strcasecmp(text, "B") && (!unit || strcasecmp(text, "iB")))
		return -EINVAL;
	*bytes = value;
	return 0;
}

#define MAX_DURATION	(3600ULL * NSEC_PER_SEC)

static const struct time_unit {
	const char *name;
	u64 ns;
} time_units[] = {
	{ "h", MAX_DURATION },
	{ "m", 60ULL * NSEC_PER_SEC },
	{ "s", NSEC_PER_SEC },
	{ "ms", NSEC_PER_MSEC },
	{ "us", NSEC_PER_USEC },
	{ "ns", 1 },
};

/* Digits, perhaps a point and more, and a unit. Up to an hour. */
int persistent_parse_duration(const char *text, u64 *ns)
{
	const char *end = text + strspn(text, "0123456789.");
	const struct time_unit *unit = time_units;
	u64 value = 0, step;

	while (strcmp(end, unit->name))
		if (++unit == time_units + ARRAY_SIZE(time_units))
			return -EINVAL;
	if (!isdigit(*text) || !isdigit(end[-1]))
		return -EINVAL;

	for (; isdigit(*text) && value <= MAX_DURATION; text++)
		value = value * 10 + (*text - '0') * unit->ns;
	text += *text == '.';
	for (step = unit->ns / 10; isdigit(*text); step /= 10)
		value += (*text++ - '0') * step;
	if (text != end || value > MAX_DURATION)
		return -EINVAL;
	*ns = value;
	return 0;
}

/* Turns *@ns into a count of the largest unit that divides it. */
const char *persistent_duration_unit(u64 *ns)
{
	const struct time_unit *unit = time_units;

	while (*ns % unit->ns)
		unit++;
	*ns /= unit->ns;
	return unit->name;
}
