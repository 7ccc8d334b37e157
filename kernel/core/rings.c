// SPDX-License-Identifier: GPL-2.0
/*
 * Holding one of an event's rings, which a resize may replace at any time. The
 * holder must hold the event too.
 */
#include "core/budget.h"
#include "core/event.h"
#include "core/rings.h"
#include "ring/compact.h"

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
