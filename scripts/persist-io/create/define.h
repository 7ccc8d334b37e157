/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_DEFINE_H
#define PERSIST_IO_CREATE_DEFINE_H

#include "base/refusal.h"
#include "definition/definition.h"

/* Has the module make a detached event of @def under @name, or refuses. */
void define_event(const struct definition *def, const char *name);

/* The same, but the event is made stopped, and let go again. */
void try_event(const struct definition *def, const char *name);

/* A change to an event that exists. To start, zero it and set @event. */
struct amendment {
	const char *event;
	const char *size;		/* the word, or NULL */
	struct definition named;	/* what it gains, or keeps with other filters */
	struct buf removals;		/* " !WORD !WORD" */
};

static inline bool amendment_is_empty(const struct amendment *todo)
{
	return !todo->size && !todo->named.nr_mentions && !todo->removals.length;
}

/* Has the module make the whole change, or refuses. A @trial changes nothing. */
void amend_event(struct amendment *todo, bool trial);
void amendment_free(struct amendment *todo);

/* For a request to the control device. Refuses an event that has gone. */
u32 id_of(const char *event);

/* Refuses @word, with the advice to reload the module, unless that has the feature. */
void need_feature(const char *feature, const char *word);

/* Whether a source of @def was refused, which another kernel, machine or moment may have. */
bool is_absence(const struct refusal *why, const struct definition *def);

/* Takes every mention of the source @name out of @def. */
void drop_source(struct definition *def, const char *name);

#endif
