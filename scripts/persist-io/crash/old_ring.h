/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CRASH_OLD_RING_H
#define PERSIST_IO_CRASH_OLD_RING_H

#include "crash/frames.h"
#include "crash/remains.h"

/* The bytes for which a compact ring has room for one cgroup. */
#define CGROUP_GRAIN 32

/* A copy of a ring's memory. */
struct old_ring {
	const struct persistent_ring_entry *entry;
	u32 page_size;
	struct perf_event_mmap_page *page;	/* the rest follow it; free only this */
	const struct persistent_ring_state *state;
	u8 *data;		/* its start is there again after its end, so that no record is split */
	const u32 *cgroups;	/* of a compact one */
	u64 size;
};

/*
 * Loads the one that had that number last. Returns false if it has none, or nothing tells where
 * it is. @budget is what all of the event's may still take.
 */
bool old_ring_load(struct old_ring *ring, const struct remains *remains, u64 event, u32 index, u64 *budget);

/* The record that ends after @offset bytes were written, in a ring that runs backward. */
static inline const void *old_ring_at(const struct old_ring *ring, u64 offset)
{
	return ring->data + (-offset & (ring->size - 1));
}

/* What a compact ring's records must agree with. */
struct expectation {
	const struct perf_event_attr *const *attrs;	/* by source; NULL for one that is not known */
	u32 nr_sources;
	u64 earliest;
	u64 latest;
};

/* These put what can be trusted of @ring into @frames, with a gap for all else. */
void salvage_compact(struct frames *frames, const struct old_ring *ring, const struct expectation *expected);
void salvage_perf(struct frames *frames, const struct old_ring *ring);

#endif
