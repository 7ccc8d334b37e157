/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_ROSTER_H
#define PERSIST_IO_CREATE_ROSTER_H

#include "create/source.h"
#include "definition/definition.h"

/* One use of a source. */
struct role {
	const char *word;	/* the first that asks for it; NULL if none does */
	const struct filters *filters;
};

/* All that a definition says of one source, however often and in whatever spelling. */
struct entry {
	struct selector selector;
	const char *word;	/* its first; for a probe, the first with arguments */
	struct role as[NR_USES];
};

/* A definition's sources as the module sees them: each once, in order of first mention. */
struct roster {
	struct entry *entries;
	size_t count;
	size_t *index;		/* of each mention's entry */
};

/* @def has no globs or sets, and must outlast the roster. Refuses a probe with two meanings. */
void roster_make(struct roster *roster, const struct definition *def);
void roster_free(struct roster *roster);

struct entry *roster_find(const struct roster *roster, struct selector *source);
struct entry *roster_find_word(const struct roster *roster, const char *word);

/* The mention that gives the entry one of its uses. */
struct mention entry_mention(const struct entry *entry, enum use use);

/* An event's "definition" file, settled, and its roster. Refuses an event that has none. */
void roster_of_event(struct roster *roster, struct definition *def, const char *event);

#endif
