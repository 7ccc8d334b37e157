/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_SETS_H
#define PERSIST_IO_CREATE_SETS_H

#include "definition/definition.h"

#define LOCAL_SETS "/etc/persist-ctl.d/sets"

/* The sets of one event. To start, zero it and set @place. */
struct sets {
	const char *place;		/* what each note starts with */
	struct definition *each;	/* named "@SET", in order of mention */
	size_t count;
};

/* Reads the sets that @def mentions, and gives it the settings that it leaves open. May refuse. */
void sets_load(struct sets *sets, struct definition *def);

/* Adds to @def the sources of @set, which is a mention of one that is loaded. */
void sets_add_members(const struct sets *sets, struct definition *def, struct mention set);

/* The name of a set that has no source left in @def, each only once; or NULL. */
const char *sets_next_empty(struct sets *sets, const struct definition *def);

#define EMPTY_SET "the set has no source that this kernel can record"

#endif
