/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_REPORT_SIGHT_H
#define PERSIST_IO_REPORT_SIGHT_H

#include "report/roles.h"

/*
 * Since when each topic's records are all there. A thread or a request can end on any CPU,
 * so one ring that lacks a time makes all of them useless for it.
 */
struct sight {
	const struct roles *roles;
	bool *is_blind;		/* by ring: its records of the present are lost */
	bool *has_spoken;
	u32 *nr_blind;		/* by event */
	u64 since[NR_TOPICS];
	u64 unseen[NR_TOPICS];	/* how long that was not so, since the first sample */
	u64 now;
};

void sight_init(struct sight *sight, const struct roles *roles);
void sight_free(struct sight *sight);

/* Give it every sample, gap and pause. Returns whether the item says that records are missing. */
bool sight_note(struct sight *sight, const struct item *item);

/* Some of the topic's records before @time are missing. */
void sight_break(struct sight *sight, enum topic topic, u64 time);

/* Whether none of the topic's records can be missing from @from until the latest sample. */
static inline bool sight_covers(const struct sight *sight, enum topic topic, u64 from)
{
	return !sight->roles->flaws[topic] && from >= sight->since[topic] &&
	       from >= sight->roles->changed[topic] &&
	       !sight->nr_blind[sight->roles->teller[topic]->part_index];
}

#endif
