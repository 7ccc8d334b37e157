/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_MODULE_HISTORY_H
#define PERSIST_IO_MODULE_HISTORY_H

#include "recording/recording.h"

/* How far back the rings reach, and how fast they fill. Each number is 0 if it is not known. */
struct history {
	u64 held;		/* nanoseconds of recording that every ring still covers */
	bool has_wrapped;	/* or else that is all since creation or the last clear */
	u64 rate;		/* bytes a second in the busiest ring, rounded up */
	u64 minute_size;	/* the least size= that holds a minute of that; it may be too large */
};

/* @event is a device. @rings have their statistics. A snapshot @ends_at_creation. */
struct history history_measure(const struct recording *event,
			       const struct persistent_ring_info *rings, u32 nr_rings,
			       bool ends_at_creation);

#endif
