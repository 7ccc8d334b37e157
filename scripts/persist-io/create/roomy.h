/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_ROOMY_H
#define PERSIST_IO_CREATE_ROOMY_H

#include "definition/definition.h"

/*
 * A set's default_size= is a wish. The tools choose a size from the module's default up to
 * that one, by the memory that is free, so any in that range agrees with the definition.
 */
static inline bool roomy_allows(const struct definition *def, u64 size)
{
	return size >= DEFAULT_SIZE && size <= def->roomy;
}

/* Gives @def, which is settled and has such a wish, the size that there is room for. */
void roomy_choose(struct definition *def);

/* As define_event(), for such a definition. Says so if the rings are smaller than wished. */
void roomy_define(struct definition *def);

/* An event that apply has made with the module's default size. */
struct growth {
	char *event;
	char *place;
	u64 size;	/* the wish */
	u64 rings;	/* with those of its snapshots */
	u64 surviving;	/* how many of them are in reserved memory */
	char *model;	/* for a companion: the event whose size it takes; or NULL */
};

void growth_plan(struct growth *growth, const struct definition *def, const char *event,
		 const char *model, const char *place);

/* Enlarges the rings as far as there is room, or says why not. Frees what @growth holds. */
void growth_carry_out(struct growth *growth);

#endif
