/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_SNAPSHOT_TAKE_H
#define _PERSISTENT_SNAPSHOT_TAKE_H

#include "snapshot/snapshots.h"

int persistent_snapshots_init(struct persistent_event *event, unsigned int limit, u64 after,
			      struct persistent_refusal *why);
void persistent_snapshots_stop(struct persistent_event *event);
void persistent_snapshots_free(struct persistent_event *event);

int persistent_snapshots_check_name(const char *name, const char *word,
				    struct persistent_refusal *why);
int persistent_snapshot_by_hand(struct persistent_event *event, char name[PERSISTENT_NAME_SIZE],
				struct persistent_refusal *why);

/* In a trigger's handler, once its record has been written. */
static inline void persistent_snapshot_fire(struct persistent_snapshots *snapshots,
					    unsigned int source, u64 time)
{
	if (!persistent_fuse_light(&snapshots->fuse, source, time))
		atomic64_inc(&snapshots->missed);
}

#endif /* _PERSISTENT_SNAPSHOT_TAKE_H */
