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
