/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_SNAPSHOT_PLACES_H
#define _PERSISTENT_SNAPSHOT_PLACES_H

#include "ring/compact.h"
#include "snapshot/snapshots.h"

/**
 * struct persistent_place - the memory of one snapshot, charged to the live event
 * @node: in the list of them all
 * @size: of its rings
 * @maps_size: what has been charged for a copy of the process maps
 * @lent: a snapshot has it
 * @rings: one for each that the live event has
 */
struct persistent_place {
	struct list_head node;
	u64 size;
	u64 maps_size;
	bool lent;
	struct persistent_compact *rings[];
};

/* All these need the live event's lock, or that nobody else can reach it. */
int persistent_places_prepare(struct persistent_snapshots *snapshots, u64 size, u64 maps_size,
			      const char *word, struct persistent_refusal *why);
void persistent_places_tidy(struct persistent_snapshots *snapshots);
struct persistent_place *persistent_place_lend(struct persistent_snapshots *snapshots,
					       struct persistent_refusal *why);

#endif /* _PERSISTENT_SNAPSHOT_PLACES_H */
