// SPDX-License-Identifier: GPL-2.0
/*
 * Strings against patterns. The kernel's glob_match() needs a NUL, which a field
 * may lack, and is left out of kernels that have no other use for it.
 */
#include "filter/pattern.h"

/* Returns what follows the class at @class, or NULL if it has no end and so is none. */
static const char *read_class(const char *class, u8 c, bool *has)
{
	bool inverted = class[1] == '!', found = false;
	const char *first = class + 1 + inverted, *at = first;

	/* A "]" that comes first is a member. */
	while (*at && (*at != ']' || at == first)) {
		bool is_range = at[1] == '-' && at[2] && at[2] != ']';
		u8 low = at[0], high = is_range ? at[2] : low;

		found |= c >= low && c <= high;
		at += is_range ? 3 : 1;
	}
	*has = found != inverted;
	return *at ? at + 1 : NULL;
}

/* Returns what follows the first element of @glob, or NULL if that does not match @c. */
static const char *match_one(const char *glob, char c)
{
	if (*glob == '?')
		return glob + 1;
	if (*glob == '[') {
		bool has;
		const char *rest = read_class(glob, c, &has);

		if (rest)
			return has ? rest : NULL;
	}
	if (*glob == '\\')
		glob++;
	return *glob && *glob == c ? glob + 1 : NULL;
}

/* Only the latest star ever has to take more, so this needs no stack. */
static bool match_glob(const char *glob, const char *string, const char *end)
{
	const char *after_star = NULL, *star_end = NULL;

	while (string < end) {
		if (*glob == '*') {
			after_star = ++glob;
			star_end = string;
			continue;
		}
		glob = match_one(glob, *string++);
		if (glob)
			continue;
		if (!after_star)
			return false;
		glob = after_star;
		string = ++star_end;
	}
	while (*glob == '*')
		glob++;
	/* A final backslash escapes nothing. */
	return !*glob || !strcmp(glob, "\\");
}

/* Most strings differ in their first byte, which is not worth a call. */
static bool starts_with(const char *string, const char *text, unsigned int length)
{
	return !length || (*string == *text && !memcmp(string, text, length));
}

static bool contains(const char *string, unsigned int size, const char *text, unsigned int length)
{
	unsigned int at;

	for (at = 0; at + length <= size; at++) {
		if (starts_with(string + at, text, length))
			return true;
	}
	return false;
}

static bool match(const struct persistent_step *step, const char *string, unsigned int size)
{
	unsigned int length = step->pattern.length;
	const char *text = step->pattern.text;

	if (step->test == PERSISTENT_TEST_WHOLE)
		return length <= size && starts_with(string, text, length) &&
		       (length == size || !string[length]);
	if (step->test == PERSISTENT_TEST_PREFIX)
		return length <= size && starts_with(string, text, length);
	if (step->test == PERSISTENT_TEST_GLOB)
		return match_glob(text, string, string + strnlen(string, size));

	/*
	 * What follows the NUL in an array is stale. For the others tracefs goes by
	 * the size, and takes the last byte for the NUL.
	 */
	if (step->operand == PERSISTENT_OPERAND_ARRAY || step->operand == PERSISTENT_OPERAND_COMM)
		size = strnlen(string, size);
	else if (step->test == PERSISTENT_TEST_SUFFIX && size)
		size--;

	if (step->test == PERSISTENT_TEST_SUFFIX)
		return length <= size && starts_with(string + size - length, text, length);
	return contains(string, size, text, length);
}

bool persistent_pattern_matches(const struct persistent_step *step, const char *string,
				unsigned int size)
{
	return match(step, string, size) != step->pattern.negated;
}
