// SPDX-License-Identifier: GPL-2.0
/* The durations in a definition: that of after=, and those of waits such as slow-runq:50ms. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "base/moment.h"
#include "base/refusal.h"
#include "definition/duration.h"

#define SECOND ((u64)NSEC_PER_SEC)
#define MAX_DURATION (3600 * SECOND)

static const struct {
	const char *name;
	u64 ns;
} units[] = {
	{ "h", 3600 * SECOND }, { "m", 60 * SECOND }, { "s", SECOND },
	{ "ms", 1000000 }, { "us", 1000 }, { "ns", 1 },
};

static const char *const kinds[] = { "slow-runq:", "slow-io:", "slow-syscall:" };

bool duration_of_word(const char *text, u64 *ns)
{
	const char *end = text + strspn(text, "0123456789.");
	u64 unit = 0, whole;
	char *rest;

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (!strcmp(end, units[i].name))
			unit = units[i].ns;
	if (!unit || !isdigit((u8)*text) || end[-1] == '.')
		return false;
	whole = strtoull(text, &rest, 10);
	if (whole > MAX_DURATION / unit)
		return false;
	*ns = whole * unit;
	/* Each digit is rounded down by itself, as in the module. */
	for (rest += *rest == '.'; isdigit((u8)*rest); rest++) {
		unit /= 10;
		*ns += (*rest - '0') * unit;
	}
	return rest == end && *ns <= MAX_DURATION;
}

char *duration_spell(u64 ns)
{
	size_t i = 0;

	while (ns % units[i].ns)
		i++;
	return xasprintf("%llu%s", ns / units[i].ns, units[i].name);
}

char *duration_respell(const char *typed)
{
	s64 ns;

	return duration_parse(typed, &ns) && (u64)ns <= MAX_DURATION ? duration_spell(ns) : NULL;
}

/* What follows the kind, or NULL if that is unknown. */
static const char *threshold_of(const char *wait)
{
	const char *threshold = NULL;

	for (size_t i = 0; !threshold && i < ARRAY_SIZE(kinds); i++)
		threshold = value_of(wait, kinds[i]);
	return threshold;
}

void check_wait(const char *wait, const char *word)
{
	const char *threshold = threshold_of(wait);
	u64 ns;

	if (!threshold)
		refuse(EINVAL, word,
		       "unknown wait: use slow-runq:, slow-io: or slow-syscall:, with a duration such as 50ms");
	if (!duration_of_word(threshold, &ns) || !ns)
		refuse(EINVAL, word, "the duration must be " DURATION_RULE ", from 1ns to 1h");
}

/* Frees @spelt, which takes the place of @threshold unless it is NULL. */
static char *with_threshold(const char *wait, const char *threshold, char *spelt)
{
	char *word = spelt ? xasprintf("%.*s%s", (int)(threshold - wait), wait, spelt) :
			     xstrdup(wait);

	free(spelt);
	return word;
}

char *wait_identity(const char *wait)
{
	const char *threshold = threshold_of(wait);
	u64 ns;

	if (!threshold || !duration_of_word(threshold, &ns))
		return xstrdup(wait);
	return with_threshold(wait, threshold, duration_spell(ns));
}

char *wait_respell(const char *source)
{
	const char *threshold = threshold_of(source);
	u64 ns;

	/* A bare 50 is seldom meant as seconds, and such a trigger would just never fire. */
	if (!threshold || duration_of_word(threshold, &ns) ||
	    !threshold[strspn(threshold, "0123456789.")])
		return xstrdup(source);
	return with_threshold(source, threshold, duration_respell(threshold));
}
