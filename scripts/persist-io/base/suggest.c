// SPDX-License-Identifier: GPL-2.0
/* Picks the names that a mistyped word may have meant. */
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

#include "base/buf.h"
#include "base/suggest.h"

#define MAX_LENGTH 128
#define MAX_SUGGESTIONS 5
#define UNLIKE UINT_MAX

static unsigned int smaller(unsigned int a, unsigned int b)
{
	return a < b ? a : b;
}

static bool same_letter(char a, char b)
{
	return tolower((u8)a) == tolower((u8)b);
}

/* How many letters must be added, dropped, changed or swapped with a neighbour. */
static unsigned int distance(const char *a, const char *b)
{
	static unsigned int cost[MAX_LENGTH + 1][MAX_LENGTH + 1];
	size_t rows = strnlen(a, MAX_LENGTH), columns = strnlen(b, MAX_LENGTH);

	for (size_t j = 0; j <= columns; j++)
		cost[0][j] = j;
	for (size_t i = 1; i <= rows; i++) {
		cost[i][0] = i;
		for (size_t j = 1; j <= columns; j++) {
			unsigned int best = smaller(cost[i - 1][j], cost[i][j - 1]) + 1;

			best = smaller(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
			    same_letter(a[i - 2], b[j - 1]))
				best = smaller(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[rows][columns];
}

static const char *without_system(const char *name)
{
	const char *colon = strchr(name, ':');

	return colon ? colon + 1 : name;
}

/* Lower is closer. People also forget the system, guess it wrong, or give part of a name. */
static unsigned int unlikeness(const char *word, const char *candidate)
{
	const char *event = without_system(word);
	size_t length = strlen(event);
	unsigned int allowed = smaller(3, 1 + length / 5);
	unsigned int edits = smaller(distance(word, candidate),
				     distance(event, without_system(candidate)) + (event != word));

	if (edits <= allowed)
		return edits;
	if (length >= 3 && strcasestr(candidate, event))
		return allowed + 1 + !!strncasecmp(candidate, word, event - word);
	return UNLIKE;
}

char *suggest(const char *word, const char *candidates)
{
	char *copy = xstrdup(candidates), *rest = copy, *question;
	unsigned int best = UNLIKE, count = 0;
	struct buf closest = {};
	const char *candidate;

	while ((candidate = strsep(&rest, "\n "))) {
		const unsigned int score = *candidate ? unlikeness(word, candidate) : UNLIKE;

		if (score < best) {
			best = score;
			count = 0;
			closest.length = 0;
		}
		if (score != UNLIKE && score == best && count < MAX_SUGGESTIONS)
			buf_printf(&closest, "%s%s", count++ ? ", " : "", candidate);
	}
	question = count ? xasprintf("did you mean %s?", buf_string(&closest)) : NULL;
	buf_free(&closest);
	free(copy);
	return question;
}
