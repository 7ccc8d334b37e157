// SPDX-License-Identifier: GPL-2.0
/*
 * Making an event's own rings, and holding one, which a resize may replace at any
 * time. The holder must hold the event too.
 */
#include "core/budget.h"
#include "core/event.h"
#include "core/rings.h"
#include "ring/compact.h"

/* One that is to go into @cpu's slot, or NULL. The caller has charged it, and holds the lock. */
struct persistent_compact *persistent_ring_make(struct persistent_event *event, unsigned int cpu,
						u64 size)
{
	struct persistent_compact *compact;

	compact = persistent_compact_alloc(cpu, size, event->mode == PERSISTENT_MODE_KEEP,
					   event->logbook.survives, &event->notify.wakeup,
					   &event->freeze.fired);
	if (!compact || !persistent_logbook_add_ring(event, cpu, &compact->ring))
		return compact;
	compact->ring.ops->free(&compact->ring);
	return NULL;
}

/* What @nr of those take of the reserved memory. */
u64 persistent_rings_extent(unsigned int nr, u64 size)
{
	return nr * (persistent_compact_extent(size) + PAGE_SIZE);
}

/* That has failed, with @nr of them still to be made. */
int persistent_rings_refuse(const struct persistent_event *event, unsigned int nr, u64 size,
			    const char *word, struct persistent_refusal *why)
{
	return persistent_logbook_refuse(event, persistent_rings_extent(nr, size), word, why);
}

/* The ring that is in a slot now, or NULL. */
struct persistent_ring *persistent_ring_get(const struct persistent_event *event,
					    unsigned int index)
{
	struct persistent_ring *ring;

	rcu_read_lock();
	ring = persistent_event_ring(event, index);
	/* The slot's own reference outlasts the replacement by a grace period. */
	if (ring)
		refcount_inc(&ring->refs);
	rcu_read_unlock();
	return ring;
}

/* @ring may be NULL. Only one that is in no slot can lose its last reference. */
void persistent_ring_put(struct persistent_ring *ring)
{
	struct persistent_event *payer;
	u64 cost;

	might_sleep();
	if (!ring || !refcount_dec_and_test(&ring->refs))
		return;
	payer = ring->payer;
	cost = persistent_compact_cost(ring->size);
	ring->ops->free(ring);
	persistent_budget_refund(payer, cost);
}
