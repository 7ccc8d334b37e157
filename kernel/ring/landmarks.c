// SPDX-License-Identifier: GPL-2.0
/*
 * What a compact ring holds, in a time that does not grow with it.
 *
 * That takes the number of its oldest record, but records can only be followed
 * from the newest. So the writer leaves landmarks: the offset and the number of
 * some record in each stretch. The walk starts at one near the oldest.
 */
#include <linux/sched.h>

#include "ring/landmarks.h"

/* The start of a record. */
struct place {
	u64 offset;
	u64 number;
	u64 time;
};

/* The landmark of the stretch that begins at @stretch, unless it is from another lap. */
static bool get_landmark(const struct persistent_compact *compact,
			 const struct persistent_span *span, u64 stretch, struct place *place)
{
	u64 word = READ_ONCE(*persistent_landmark(compact, stretch));
	u64 behind = (u64)(u32)(span->head / sizeof(u64) - (word >> 32)) * sizeof(u64);

	place->offset = span->head - behind;
	place->number = span->end.next - (u32)(span->end.next - word);
	return word && behind <= span->head &&
	       ALIGN_DOWN(place->offset, PERSISTENT_STRETCH) == stretch;
}

/* Find the oldest record between @floor and @at whose task is known, as a reader needs. */
static bool walk(const struct persistent_ring *ring, struct place at, u64 floor,
		 struct place *oldest)
{
	bool found = false;

	while (at.offset > floor) {
		const struct persistent_record *record = persistent_ring_at(ring, at.offset);
		unsigned int size = READ_ONCE(record->size);

		if (!size || size > at.offset - floor || !IS_ALIGNED(size, sizeof(u64)))
			break;
		at.offset -= size;
		at.number--;
		if (!persistent_compact_can_start(to_compact(ring), record, at.offset + size))
			continue;
		at.time = READ_ONCE(record->time);
		*oldest = at;
		found = true;
		cond_resched();
	}
	return found;
}

static bool find_oldest(const struct persistent_compact *compact,
			const struct persistent_span *span, u64 floor, struct place *oldest)
{
	struct place from = {};
	u64 stretch;

	for (stretch = ALIGN(floor + 1, PERSISTENT_STRETCH); stretch < span->head;
	     stretch += PERSISTENT_STRETCH)
		if (get_landmark(compact, span, stretch, &from) &&
		    walk(&compact->ring, from, floor, oldest))
			return true;
	from.offset = span->head;
	from.number = span->end.next;
	return walk(&compact->ring, from, floor, oldest);
}

/* Fills in what PERSISTENT_RING_STATS asks for. May sleep. */
void persistent_compact_stats(const struct persistent_compact *compact,
			      struct persistent_ring_info *info)
{
	const struct persistent_ring *ring = &compact->ring;
	struct persistent_span span;
	struct place oldest;
	u64 lead, floor;
	bool found;

	/* A writer that overwrites what we have found gets more of a berth each time. */
	for (lead = 0; ; lead = lead * 2 ?: SZ_256) {
		ring->ops->span(ring, &span);
		floor = max(span.tail, ring->ops->horizon(ring) + lead);
		found = find_oldest(compact, &span, floor, &oldest);
		if (ring->ops->horizon(ring) <= (found ? oldest.offset : floor))
			break;
	}

	if (found) {
		info->records = span.end.next - oldest.number;
		info->first_time = oldest.time;
		info->last_time = READ_ONCE(compact->last_time);
	}
	info->lost = span.end.next - span.start.next - info->records +
		     span.end.dropped - span.start.dropped;
}

/* For a ring that is to take over @from's offsets and numbers, and has no writer yet. */
void persistent_landmarks_copy(struct persistent_compact *to, const struct persistent_compact *from)
{
	u64 head = persistent_compact_reserved(from), offset;

	for (offset = head - min3(head, from->ring.size, to->ring.size); offset <= head;
	     offset += PERSISTENT_STRETCH)
		*persistent_landmark(to, offset) = READ_ONCE(*persistent_landmark(from, offset));
}
