// SPDX-License-Identifier: GPL-2.0
/*
 * Finding a time in a compact ring, whose records are in the order of theirs.
 * The walk starts at the newest, so it costs less than reading what it passes.
 */
#include "core/event.h"
#include "core/rings.h"
#include "read/locate.h"
#include "ring/compact.h"

/* Returns false unless the ring still has a record from before the place. */
static bool walk(const struct persistent_ring *ring, const struct persistent_span *span,
		 const struct persistent_locate *arg, u64 *next)
{
	u64 floor = max(span->tail, ring->ops->horizon(ring)), offset = span->head;

	for (*next = span->end.next; offset > floor; (*next)--) {
		const struct persistent_record *record = persistent_ring_at(ring, offset);
		unsigned int size = READ_ONCE(record->size);

		if (!size || size > offset - floor || !IS_ALIGNED(size, sizeof(u64)))
			break;
		offset -= size;
		if (READ_ONCE(record->time) < arg->time ||
		    (arg->count && span->end.next - *next == arg->count))
			return ring->ops->horizon(ring) <= offset;
		cond_resched();
	}
	return false;
}

int persistent_query_locate(const struct persistent_event *event, struct persistent_locate *arg)
{
	struct persistent_ring *ring;
	struct persistent_span span;
	u64 next;

	if (arg->flags || arg->reserved || arg->ring >= event->nr_rings)
		return -EINVAL;
	if (event->origin == PERSISTENT_ORIGIN_PROCESS)
		return -EOPNOTSUPP;
	ring = persistent_ring_get(event, arg->ring);
	if (!ring)
		return -ENXIO;

	ring->ops->span(ring, &span);
	arg->position = span.start;
	if (walk(ring, &span, arg, &next)) {
		arg->position.next = next;
		arg->position.dropped =
			max(span.start.dropped,
			    persistent_compact_dropped_before(to_compact(ring), next - 1));
	}
	persistent_ring_put(ring);
	return 0;
}
