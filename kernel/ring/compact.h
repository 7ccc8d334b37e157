/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_RING_COMPACT_H
#define _PERSISTENT_RING_COMPACT_H

#include <linux/irq_work.h>

#include <asm/local64.h>

#include "ring/expand.h"
#include "ring/ring.h"

/* Added to the reserved offset of a ring that takes no more. Records are multiples of 8. */
#define PERSISTENT_SEAL		1
/* Enough for a ring that fills at every size, from the least to the greatest. */
#define PERSISTENT_MAX_HOLES	24
/* The bytes of a ring for which there is room for one cgroup. A record with a task is longer. */
#define PERSISTENT_GRAIN	32

/* Whether rings in keep mode are to shrink. The resize and the writers race to decide. */
enum persistent_verdict {
	PERSISTENT_VERDICT_OPEN,
	PERSISTENT_VERDICT_AGREED,
	PERSISTENT_VERDICT_VETOED,
};

/* Where a full ring in keep mode went on: @dropped in all came before record @next. */
struct persistent_hole {
	u64 next;
	u64 dropped;
};

/**
 * struct persistent_compact - a ring of struct persistent_record
 * @ring: the part that all rings have
 * @state: our part of the header page, which users can map only read-only
 * @wakeup: the event's work that leads to waking its readers
 * @fired: if not 0, only the source whose index is one less may write
 * @landmarks: where a walk can start; see ring/landmarks.c
 * @cgroups: those of the records that name their task; see persistent_compact_cgroup()
 * @task_interval: the most bytes between two records that name their task
 * @keep: drop new records rather than old ones
 * @nest: writers under way, one interrupting the other
 * @stored: records reserved, of which @state shows the finished ones
 * @keep_until: if @keep, the offset that no record may end after
 * @last_time: time of the newest record
 * @named: the task that was last named in a record
 * @task_until: the offset after which a record must name its task regardless
 * @throttled: how often perf throttled a source since the last clear
 * @throttled_before: the same, for the rings that this one has replaced
 * @successor: where writers go once this ring is sealed
 * @verdict: set while @keep_until is lowered for a resize
 * @floor: the offset before which nothing was moved here
 * @first_task: the task of the oldest records, whose name was not moved with them
 * @first_task_until: the offset at which those end, or 0
 * @nr_holes: how many of @holes are in use
 * @holes: oldest first
 *
 * The fields from @nest to @throttled are written by the overflow handlers of the
 * ring's CPU; by a clear, during which no handler runs; and by ring/move.c.
 * Those from @floor on are constant once readers can see the ring.
 */
struct persistent_compact {
	struct persistent_ring ring;
	struct persistent_ring_state *state;
	struct irq_work *wakeup;
	const atomic_t *fired;
	u64 *landmarks;
	u32 *cgroups;
	u64 task_interval;
	bool keep;

	unsigned int nest;
	local64_t stored;
	u64 keep_until;
	u64 last_time;
	struct persistent_owner named;
	u64 task_until;
	local64_t throttled;

	u64 throttled_before;
	struct persistent_compact *successor;
	atomic_t *verdict;
	u64 floor;
	struct persistent_owner first_task;
	u64 first_task_until;
	unsigned int nr_holes;
	struct persistent_hole holes[PERSISTENT_MAX_HOLES];
};

static inline struct persistent_compact *to_compact(const struct persistent_ring *ring)
{
	return container_of(ring, struct persistent_compact, ring);
}

static __always_inline local64_t *persistent_reserved_head(struct persistent_ring_state *state)
{
	return (local64_t *)&state->reserved_head;
}

/* The offset of the end of the newest record, finished or not. */
static __always_inline u64 persistent_compact_reserved(const struct persistent_compact *compact)
{
	return -READ_ONCE(compact->state->reserved_head) & ~(u64)PERSISTENT_SEAL;
}

/*
 * Where the cgroup of the record that ends at @offset is kept. It is not in the record, as
 * readers of a mapping may count from either end of that. It goes with the last multiple of
 * PERSISTENT_GRAIN up to @offset, which lies in the record: so it lasts as long as that does.
 */
static __always_inline u32 *persistent_compact_cgroup(const struct persistent_compact *compact,
						      u64 offset)
{
	return &compact->cgroups[(offset & (compact->ring.size - 1)) / PERSISTENT_GRAIN];
}

/* Show readers a head and its count. Nothing that interrupts this may do the same. */
static __always_inline void persistent_compact_publish(struct persistent_ring_state *state,
						       u64 head, u64 stored)
{
	struct perf_event_mmap_page *page = (void *)state - PERSISTENT_STATE_OFFSET;
	u64 lock = state->lock;

	WRITE_ONCE(state->lock, lock + 1);
	smp_wmb(); /* the records and the lock, then the head; see get_span() */
	WRITE_ONCE(page->data_head, head);
	WRITE_ONCE(state->stored, stored);
	smp_wmb(); /* the head, then the lock */
	WRITE_ONCE(state->lock, lock + 2);
}

/* Is the task of this record, which ends at @offset, known without an older one? */
static inline bool persistent_compact_can_start(const struct persistent_compact *compact,
						const struct persistent_record *record, u64 offset)
{
	return READ_ONCE(record->misc) & PERSISTENT_RECORD_TASK ||
	       offset <= compact->first_task_until;
}

static inline u64 persistent_compact_throttled(const struct persistent_compact *compact)
{
	return READ_ONCE(compact->throttled_before) + local64_read(&compact->throttled);
}

/* How many drops are known to have come before record @number. */
static inline u64 persistent_compact_dropped_before(const struct persistent_compact *compact,
						    u64 number)
{
	unsigned int i = compact->nr_holes;

	while (i && compact->holes[i - 1].next > number)
		i--;
	return i ? compact->holes[i - 1].dropped : 0;
}

static inline u64 persistent_cgroups_size(u64 size)
{
	return size / PERSISTENT_GRAIN * sizeof(u32);
}

/* What a ring that survives takes of the reserved memory, without its book. */
static inline u64 persistent_compact_extent(u64 size)
{
	return PAGE_SIZE + size + PAGE_ALIGN(persistent_cgroups_size(size));
}

u64 persistent_compact_cost(u64 size);
struct persistent_compact *persistent_compact_alloc(int cpu, u64 size, bool keep, bool survives,
						    struct irq_work *wakeup, const atomic_t *fired);
void persistent_compact_clear(struct persistent_compact *compact);

#endif /* _PERSISTENT_RING_COMPACT_H */
