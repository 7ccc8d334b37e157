/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_RING_COMPACT_H
#define _PERSISTENT_RING_COMPACT_H

#include <linux/irq_work.h>

#include <asm/local64.h>

#include "ring/ring.h"

/**
 * struct persistent_compact - a ring of struct persistent_record
 * @ring: the part that all rings have
 * @state: our part of the header page, which users can map only read-only
 * @wakeup: the event's work that leads to waking its readers
 * @fired: if not 0, only the source whose index is one less may write
 * @task_interval: the most bytes between two records that name their task
 * @keep: drop new records rather than old ones
 * @nest: writers under way, one interrupting the other
 * @stored: records reserved, of which @state shows the finished ones
 * @keep_until: if @keep, the offset that no record may end after
 * @last_time: time of the newest record
 * @task: the task that was last named in a record
 * @task_until: the offset after which a record must name its task regardless
 * @throttled: how often perf throttled a source since the last clear
 *
 * The fields from @nest on are written by the overflow handlers of the ring's
 * CPU, and by a clear, during which no handler runs.
 */
struct persistent_compact {
	struct persistent_ring ring;
	struct persistent_ring_state *state;
	struct irq_work *wakeup;
	const atomic_t *fired;
	u64 task_interval;
	bool keep;

	unsigned int nest;
	local64_t stored;
	u64 keep_until;
	u64 last_time;
	struct persistent_task task;
	u64 task_until;
	local64_t throttled;
};

static inline struct persistent_compact *to_compact(const struct persistent_ring *ring)
{
	return container_of(ring, struct persistent_compact, ring);
}

struct persistent_compact *persistent_compact_alloc(int cpu, u64 size, bool keep,
						    struct irq_work *wakeup, const atomic_t *fired);
void persistent_compact_clear(struct persistent_compact *compact);

#endif /* _PERSISTENT_RING_COMPACT_H */
