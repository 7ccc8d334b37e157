/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_SNAPSHOT_SNAPSHOTS_H
#define _PERSISTENT_SNAPSHOT_SNAPSHOTS_H

#include "core/event.h"

#define PERSISTENT_SNAPSHOT_INFIX	"--snap"
/* The numbers start again after this, so that an event's name has a known limit. */
#define PERSISTENT_SNAPSHOT_LAST	999999
#define PERSISTENT_SNAPSHOT_NAME_MAX	(PERSISTENT_NAME_SIZE - sizeof("--snap999999"))

/**
 * struct persistent_snapshots - the taking of one event's snapshots
 * @event: the live one, which owns this
 * @limit: how many it keeps
 * @fuse: lit by a trigger, and reset once the rings have been copied
 * @work: takes the snapshot when that has blown
 * @missed: triggers that have got none
 * @lock: held throughout a taking; outside the registry's lock and the events'
 * @off: the event is being destroyed
 * @rested: the time from which @work may take the next
 * @last_error: of @work's last try, so that a storm logs it once
 * @number: in the newest one's name
 * @taken: how many there have been
 * @places: every struct persistent_place
 * @reserved: there are to be @limit places at all times
 * @taking: one that comes back is about to be used again
 * @maps_size: what a copy of the event's process maps may take
 *
 * @lock guards the fields from @off to @taken, and the event's lock the rest.
 */
struct persistent_snapshots {
	struct persistent_event *event;
	unsigned int limit;
	struct persistent_fuse fuse;
	struct delayed_work work;
	atomic64_t missed;

	struct mutex lock; /* see above */
	bool off;
	u64 rested;
	int last_error;
	unsigned int number;
	unsigned long taken;

	struct list_head places;
	bool reserved;
	bool taking;
	u64 maps_size;
};

#endif /* _PERSISTENT_SNAPSHOT_SNAPSHOTS_H */
