/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_DEFINED_ROLE_H
#define _PERSISTENT_DEFINED_ROLE_H

#include "filter/filter.h"

struct persistent_clause;
struct persistent_refusal;

/* What a source's hits can be for. Each has filters of its own. */
enum persistent_use {
	PERSISTENT_RECORDS,
	PERSISTENT_FREEZES,
	PERSISTENT_SNAPS,
	PERSISTENT_NR_USES
};

#define for_each_use(use)	for (use = 0; use < PERSISTENT_NR_USES; use++)
#define for_each_trigger_use(use) \
	for (use = PERSISTENT_FREEZES; use < PERSISTENT_NR_USES; use++)

/**
 * struct persistent_role - one use of a source; constant
 * @filter: all of @words in one, or NULL if there are none
 * @cost: the bytes that this takes
 * @word: for a trigger, how it was written
 * @words: its filter= words, each with a terminator, and then an empty one
 */
struct persistent_role {
	struct persistent_filter *filter;
	size_t cost;
	const char *word;
	char words[];
};

#define for_each_filter_word(word, role) \
	for (word = (role)->words; *(word); word += strlen(word) + 1)

struct persistent_role *persistent_role_make(const char *word, const char *name,
					     const struct persistent_clause *leading,
					     const struct persistent_clause *own,
					     const struct persistent_fields *fields,
					     struct persistent_refusal *why);
void persistent_role_free(struct persistent_role *role);

#endif /* _PERSISTENT_DEFINED_ROLE_H */
