// SPDX-License-Identifier: GPL-2.0
/*
 * Reading a ring, oldest record first, while it is being overwritten.
 *
 * Records can only be followed from the newest to the oldest. So a pass starts
 * by doing that once, to cut the unread part into chunks. Each chunk is then
 * copied, oldest first, and only what lies beyond the ring's horizon after the
 * copy is used.
 *
 * The first walk checks nothing and may stray into overwritten bytes. That is
 * harmless: a mark that was reached through an overwritten header lies before
 * the horizon, and so does the whole chunk that ends at it.
 *
 * Records are numbered back from the count that the writer publishes with its
 * head. A gap is the difference of two such numbers, and so it is exact. perf's
 * rings have no count: there a record's number is its offset, and the size of
 * a gap is unknown.
 *
 * A resize keeps offsets and numbers. So a cursor holds no ring between calls,
 * and a pass goes on in whichever is in the slot.
 */
#include <linux/slab.h>

#include "core/event.h"
#include "core/rings.h"
#include "read/cursor.h"
#include "ring/compact.h"
#include "ring/expand.h"

#define CHUNK_SIZE	SZ_16K
/* A chunk ends at the first record past CHUNK_SIZE that can start one. */
#define CHUNK_MAX	(CHUNK_SIZE + SZ_64K)

struct persistent_scratch {
	u64 copy[CHUNK_MAX / sizeof(u64)];
	/* Where each record starts in @copy, newest first. */
	u32 starts[CHUNK_SIZE / sizeof(struct perf_event_header)];
	/* For a cursor that wants them: one for each grain of @copy, newest first. */
	u32 cgroups[CHUNK_MAX / PERSISTENT_GRAIN + 1];
};

/* One call's state. */
struct reading {
	struct persistent_cursor *cursor;
	const struct persistent_event *event;
	const struct persistent_ring *ring;
	unsigned int index;
	struct persistent_scratch *scratch;
	struct persistent_buffer *out;
	/* The frame that the next record joins if no gap comes first, or NULL. */
	struct persistent_frame *frame;
	/* The task that this frame last named. */
	struct persistent_owner named;
};

/* Free it with kvfree(). */
struct persistent_scratch *persistent_scratch_alloc(void)
{
	return kvmalloc(sizeof(struct persistent_scratch), GFP_KERNEL_ACCOUNT);
}

/* The record's size, or 0 if that is no record's or is above @room. */
static unsigned int record_size(const struct perf_event_header *header, u64 room)
{
	unsigned int size = READ_ONCE(header->size);

	return size <= room && IS_ALIGNED(size, sizeof(u64)) ? size : 0;
}

static bool is_compact(const struct persistent_ring *ring)
{
	return ring->format == PERSISTENT_FORMAT_COMPACT;
}

/* Can reading start at this record, which ends at @offset? */
static bool stands_alone(const struct persistent_ring *ring, const struct perf_event_header *header,
			 u64 offset)
{
	return !is_compact(ring) ||
	       persistent_compact_can_start(to_compact(ring), (const void *)header, offset);
}

/* Between passes. */
static int make_room_for_marks(struct persistent_cursor *cursor, const struct persistent_ring *ring)
{
	unsigned int nr = ring->size / CHUNK_SIZE + 2;
	struct persistent_mark *marks;

	if (nr == cursor->max_marks)
		return 0;
	marks = kvmalloc_array(nr, sizeof(*marks), GFP_KERNEL_ACCOUNT);
	if (!marks)
		return -ENOMEM;
	kvfree(cursor->marks);
	cursor->marks = marks;
	cursor->max_marks = nr;
	return 0;
}

static void mark_chunks(struct persistent_cursor *cursor, const struct persistent_ring *ring)
{
	const struct persistent_span *span = &cursor->span;
	struct persistent_mark at = { span->head, span->end.next }, oldest = at;
	u64 floor = max(span->tail, span->head - min(span->head, ring->size));
	struct persistent_mark *last = cursor->marks;

	*last = at;
	while (oldest.next > cursor->position.next && at.offset > floor) {
		const struct perf_event_header *header = persistent_ring_at(ring, at.offset);
		unsigned int size = record_size(header, at.offset - floor);

		if (!size || last->offset - at.offset + size > CHUNK_MAX)
			break;
		at.offset -= size;
		at.next -= is_compact(ring) ? 1 : size;
		if (!stands_alone(ring, header, at.offset + size))
			continue;
		oldest = at;
		if (last->offset - at.offset >= CHUNK_SIZE) {
			*++last = at;
			cond_resched();
		}
	}
	if (oldest.offset != last->offset)
		*++last = oldest;

	/* A ring that grows can bring back what lies before the horizon, so keep no stray mark. */
	floor = is_compact(ring) ? ring->ops->horizon(ring) : 0;
	while (last > cursor->marks && last[-1].offset <= floor)
		last--;
	cursor->nr_marks = last - cursor->marks + 1;
}

static void begin_pass(struct persistent_cursor *cursor, const struct persistent_ring *ring)
{
	ring->ops->span(ring, &cursor->span);
	if (!cursor->placed)
		cursor->position = cursor->span.start;
	cursor->placed = true;
	if (ring->format != PERSISTENT_FORMAT_SIDEBAND)
		mark_chunks(cursor, ring);
}

static size_t room(const struct reading *r)
{
	return r->out->size - r->out->len;
}

static u64 count_lost(const struct persistent_ring *ring, const struct persistent_position *from,
		      const struct persistent_position *to)
{
	/* Only a CPU's loss is reported with no ring. */
	if (!ring || ring->format == PERSISTENT_FORMAT_SIDEBAND)
		return 0;
	if (!is_compact(ring) && to->next != from->next)
		return PERSISTENT_UNKNOWN;
	return to->next - from->next + to->dropped - from->dropped;
}

/* Start a frame at @to, and move the cursor there. The caller has checked the room. */
static void open_frame(struct reading *r, const struct persistent_position *to, u32 flags)
{
	struct persistent_position *from = &r->cursor->position;

	r->frame = r->out->data + r->out->len;
	*r->frame = (struct persistent_frame) {
		.size = sizeof(*r->frame),
		.flags = flags,
		.header_size = sizeof(*r->frame),
		.ring = r->index,
		.cpu = r->ring ? r->ring->cpu : r->index,
		.lost = count_lost(r->ring, from, to),
		.position = *to,
	};
	r->out->len += sizeof(*r->frame);
	*from = *to;
}

/* Report, in a frame of its own, whatever the cursor is short of @to. */
static bool put_gap(struct reading *r, const struct persistent_position *to, u32 flags)
{
	const struct persistent_position *from = &r->cursor->position;
	const struct persistent_position end = {
		.next = max(from->next, to->next),
		.dropped = max(from->dropped, to->dropped),
		.clears = to->clears,
	};

	if (!flags && !memcmp(from, &end, sizeof(end)))
		return true;
	if (room(r) < sizeof(*r->frame))
		return false;
	open_frame(r, &end, flags);
	if (flags & PERSISTENT_FRAME_CPU_LOST)
		r->frame->lost = PERSISTENT_UNKNOWN;
	r->frame = NULL;
	return true;
}

/* The bytes that record @number needs for a frame of its own; 0 if it can join the last. */
static size_t frame_room(const struct reading *r, u64 number)
{
	return r->frame && number == r->cursor->position.next ? 0 : sizeof(*r->frame);
}

/* Record @number has been written after frame_room(), and takes the cursor to @next. */
static void commit(struct reading *r, u64 number, u64 next, size_t size)
{
	struct persistent_position at = r->cursor->position;

	at.next = number;
	if (frame_room(r, number))
		open_frame(r, &at, 0);
	r->frame->size += size;
	r->out->len += size;
	r->cursor->position.next = next;
}

/* Report what was dropped before record @number, by a full ring that then grew. */
static bool put_hole(struct reading *r, u64 number)
{
	struct persistent_position to = r->cursor->position;

	to.next = number;
	to.dropped = persistent_compact_dropped_before(to_compact(r->ring), number);
	return to.dropped <= r->cursor->position.dropped || put_gap(r, &to, 0);
}

static enum persistent_preface preface_for(const struct reading *r,
					   const struct persistent_owner *owner, bool opens_frame)
{
	bool is_new = opens_frame || memcmp(&owner->task, &r->named.task, sizeof(owner->task));

	if (r->cursor->with_cgroups && (is_new || owner->cgroup != r->named.cgroup))
		return PERSISTENT_PREFACE_CGROUP;
	return is_new ? PERSISTENT_PREFACE_COMM : PERSISTENT_PREFACE_NONE;
}

static bool put_compact(struct reading *r, const struct persistent_record *record,
			const struct persistent_owner *owner, u64 number)
{
	size_t skip, size;

	if (!put_hole(r, number))
		return false;
	skip = frame_room(r, number);
	if (room(r) < skip)
		return false;
	size = persistent_record_expand(record, owner,
					persistent_event_source(r->event, record->source)->config,
					preface_for(r, owner, skip),
					r->ring->cpu, r->out->data + r->out->len + skip,
					room(r) - skip);
	if (!size)
		return false;
	r->named = *owner;
	commit(r, number, number + 1, size);
	return true;
}

static bool put_verbatim(struct reading *r, const struct perf_event_header *record, u64 offset)
{
	size_t skip = frame_room(r, offset);

	if (room(r) < skip + record->size)
		return false;
	memcpy(r->out->data + r->out->len + skip, record, record->size);
	commit(r, offset, offset + record->size, record->size);
	return true;
}

static void copy_cgroups(struct reading *r, u64 start, u64 end)
{
	u32 *to = r->scratch->cgroups;

	for (end = round_down(end, PERSISTENT_GRAIN); end > start; end -= PERSISTENT_GRAIN)
		*to++ = READ_ONCE(*persistent_compact_cgroup(to_compact(r->ring), end));
}

/* That of the record which ends @at bytes before the chunk does, at @end. */
static u32 copied_cgroup(const struct reading *r, u64 end, unsigned int at)
{
	if (!r->cursor->with_cgroups)
		return 0;
	return r->scratch->cgroups[end / PERSISTENT_GRAIN - (end - at) / PERSISTENT_GRAIN];
}

/* Copy the chunk, and find its intact records. Returns how many there are. */
static unsigned int copy_chunk(struct reading *r, u64 start, u64 end)
{
	struct persistent_scratch *scratch = r->scratch;
	unsigned int n = 0, at, size;
	u64 intact;

	/* The pass may have begun in a larger ring. */
	start = max(start, end - min(end, r->ring->size));
	memcpy(scratch->copy, persistent_ring_at(r->ring, end), end - start);
	if (r->cursor->with_cgroups && is_compact(r->ring))
		copy_cgroups(r, start, end);
	intact = end - clamp(r->ring->ops->horizon(r->ring), start, end);

	for (at = 0; at < intact && n < ARRAY_SIZE(scratch->starts); at += size) {
		size = record_size((void *)scratch->copy + at, intact - at);
		if (!size)
			break;
		scratch->starts[n++] = at;
	}
	return n;
}

/* Returns false if the buffer filled first. The chunk is then copied again next time. */
static bool put_chunk(struct reading *r, const struct persistent_mark *start,
		      const struct persistent_mark *end)
{
	const struct persistent_owner *owner = NULL;
	struct persistent_owner named;
	unsigned int n;

	for (n = copy_chunk(r, start->offset, end->offset); n; n--) {
		unsigned int at = r->scratch->starts[n - 1];
		const void *copy = (void *)r->scratch->copy + at;
		const struct persistent_record *record = copy;
		u64 number = end->next - (is_compact(r->ring) ? n : at + record->size);

		if (is_compact(r->ring) && record->misc & PERSISTENT_RECORD_TASK) {
			named.task = *(const struct persistent_task *)(record + 1);
			named.cgroup = copied_cgroup(r, end->offset, at);
			owner = &named;
		} else if (is_compact(r->ring) &&
			   end->offset - at <= to_compact(r->ring)->first_task_until) {
			owner = &to_compact(r->ring)->first_task;
		}
		if (number < r->cursor->position.next)
			continue;
		if (is_compact(r->ring) ? owner && !put_compact(r, record, owner, number) :
					  !put_verbatim(r, copy, number))
			return false;
	}
	return true;
}

/* A forward ring is followed from its tail, and a pass that is lapped just ends. */
static bool put_forward(struct reading *r)
{
	const struct persistent_span *span = &r->cursor->span;
	const struct persistent_ring *ring = r->ring;
	u64 start = r->cursor->position.next;
	void *copy = r->scratch->copy;
	unsigned int at, size;

	/* What the ring's opener has consumed is still there until it is overwritten. */
	if (start < span->head && span->head - start > ring->size)
		start = span->tail;
	for (; start < span->head; start += at) {
		size_t len = min_t(u64, span->head - start, CHUNK_MAX);

		memcpy(copy, ring->data + (start & (ring->size - 1)), len);
		if (ring->ops->horizon(ring) > start)
			break;
		for (at = 0; at + sizeof(struct perf_event_header) <= len; at += size) {
			size = record_size(copy + at, len - at);
			if (!size)
				break;
			if (!put_verbatim(r, copy + at, start + at))
				return false;
		}
		if (!at)
			break;
		cond_resched();
	}
	return true;
}

/*
 * The opener of a perf ring can move its head ahead, and perf's next record moves
 * it back. A cursor that stayed out there would never get anything again.
 */
static bool put_retreat(struct reading *r)
{
	struct persistent_position to = r->cursor->position;

	if (to.next <= r->cursor->span.end.next)
		return true;
	if (room(r) < sizeof(*r->frame))
		return false;
	to.next = r->cursor->span.end.next;
	open_frame(r, &to, 0);
	r->frame = NULL;
	return true;
}

static bool put_pass(struct reading *r)
{
	struct persistent_cursor *cursor = r->cursor;
	const struct persistent_span *span = &cursor->span;

	if (cursor->position.clears != span->start.clears &&
	    !put_gap(r, &span->start, PERSISTENT_FRAME_CLEARED))
		return false;
	if (!put_retreat(r))
		return false;

	if (r->ring && r->ring->format == PERSISTENT_FORMAT_SIDEBAND && !put_forward(r))
		return false;

	for (; cursor->nr_marks > 1; cursor->nr_marks--) {
		const struct persistent_mark *start = &cursor->marks[cursor->nr_marks - 1];

		if (!put_chunk(r, start, start - 1))
			return false;
		cond_resched();
	}
	return put_gap(r, &span->end, 0);
}

static bool is_cpu_lost(const struct persistent_event *event, const struct persistent_ring *ring,
			unsigned int index)
{
	int cpu = ring ? ring->cpu : index;

	return cpu >= 0 && cpumask_test_cpu(cpu, &event->lost_cpus);
}

static bool put_cpu_lost(struct reading *r)
{
	struct persistent_cursor *cursor = r->cursor;
	bool lost = is_cpu_lost(r->event, r->ring, r->index);

	if (lost && !cursor->cpu_lost && !put_gap(r, &cursor->position, PERSISTENT_FRAME_CPU_LOST))
		return false;
	cursor->cpu_lost = lost;
	return true;
}

static bool has_news(const struct persistent_cursor *cursor, const struct persistent_event *event,
		     const struct persistent_ring *ring, unsigned int index)
{
	struct persistent_span span;

	if (cursor->in_pass || (is_cpu_lost(event, ring, index) && !cursor->cpu_lost))
		return true;
	if (!ring)
		return false;
	ring->ops->span(ring, &span);
	return memcmp(cursor->placed ? &cursor->position : &span.start, &span.end,
		      sizeof(span.end));
}

static void read_pass(struct reading *r)
{
	/* A pass that began with no ring has a zeroed span, and so nothing to give. */
	if (!r->cursor->in_pass && r->ring)
		begin_pass(r->cursor, r->ring);
	r->cursor->in_pass = !put_pass(r) || !put_cpu_lost(r);
}

/**
 * persistent_cursor_read() - append frames to a buffer
 * @cursor: the caller serializes its use, and that of @scratch
 * @event: held by the caller
 * @index: the ring's slot
 * @begin: begin a pass if none is under way
 * @scratch: from persistent_scratch_alloc()
 * @out: the buffer
 *
 * Return: 0 or an errno. If @cursor is still in its pass, the buffer is full.
 */
int persistent_cursor_read(struct persistent_cursor *cursor, const struct persistent_event *event,
			   unsigned int index, bool begin, struct persistent_scratch *scratch,
			   struct persistent_buffer *out)
{
	struct reading r = {
		.cursor = cursor,
		.event = event,
		.index = index,
		.scratch = scratch,
		.out = out,
	};
	struct persistent_ring *ring;
	int err = 0;

	if (!cursor->in_pass && !begin)
		return 0;
	ring = persistent_ring_get(event, index);
	r.ring = ring;
	if (ring && !cursor->in_pass)
		err = make_room_for_marks(cursor, ring);
	if (err)
		goto out;

	read_pass(&r);
out:
	persistent_ring_put(ring);
	return err;
}

/* Would a read give anything? */
bool persistent_cursor_has_news(const struct persistent_cursor *cursor,
				const struct persistent_event *event, unsigned int index)
{
	bool news;

	rcu_read_lock();
	news = has_news(cursor, event, persistent_event_ring(event, index), index);
	rcu_read_unlock();
	return news;
}

/* The slot must have a ring. */
int persistent_cursor_seek(struct persistent_cursor *cursor, const struct persistent_event *event,
			   unsigned int index, const struct persistent_position *position)
{
	struct persistent_ring *ring = persistent_ring_get(event, index);
	struct persistent_span span;

	ring->ops->span(ring, &span);
	persistent_ring_put(ring);
	if (position->next > span.end.next || position->dropped > span.end.dropped ||
	    position->clears > span.end.clears)
		return -ERANGE;

	cursor->position = *position;
	cursor->placed = true;
	cursor->in_pass = false;
	return 0;
}

void persistent_cursor_release(struct persistent_cursor *cursor)
{
	kvfree(cursor->marks);
}
