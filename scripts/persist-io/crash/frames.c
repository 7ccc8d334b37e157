// SPDX-License-Identifier: GPL-2.0
/* Packs salvaged records into the frames of perf_persistent.h, so that any reader takes them. */
#include "crash/frames.h"

/* What expanding adds to a record at most, with its COMM. */
#define GROWTH 256

static struct persistent_frame *last_frame(const struct frames *frames)
{
	return (struct persistent_frame *)(frames->bytes.data + frames->last);
}

static void open_frame(struct frames *frames)
{
	const struct persistent_frame frame = {
		.size = sizeof(frame),
		.header_size = sizeof(frame),
		.ring = frames->info.index,
		.cpu = frames->info.cpu,
		.position = frames->position,
	};

	frames->last = frames->bytes.length;
	frames->is_open = true;
	buf_add(&frames->bytes, &frame, sizeof(frame));
}

void frames_add_gap(struct frames *frames, u64 lost, u32 flags)
{
	if (!lost)
		return;
	open_frame(frames);
	last_frame(frames)->lost = lost;
	last_frame(frames)->flags = flags;
	frames->is_open = false;
	frames->info.lost = add_lost(frames->info.lost, lost);
	frames->nr_damaged += !!(flags & GAP_BAD_MEMORY);
}

/* Returns whether that took a new frame. */
static bool make_room(struct frames *frames, size_t size)
{
	if (frames->is_open && last_frame(frames)->size + size <= PERSISTENT_READ_MIN)
		return false;
	open_frame(frames);
	return true;
}

void frames_add_compact(struct frames *frames, const struct persistent_record *record,
			const struct persistent_owner *owner, u16 type, int cpu)
{
	const size_t room = record->size + GROWTH;
	const bool is_named = !make_room(frames, room) && !memcmp(owner, &frames->named, sizeof(*owner));
	const size_t size = persistent_record_expand(record, owner, type,
						     is_named ? PERSISTENT_PREFACE_NONE : PERSISTENT_PREFACE_CGROUP,
						     cpu, buf_extend(&frames->bytes, room), room);

	frames->bytes.length -= room - size;
	last_frame(frames)->size += size;
	frames->named = *owner;
	frames->position.next++;
	frames->info.records++;
	if (record->time > frames->newest)
		frames->newest = record->time;
}

void frames_add_perf(struct frames *frames, const struct perf_event_header *record)
{
	make_room(frames, record->size);
	buf_add(&frames->bytes, record, record->size);
	last_frame(frames)->size += record->size;
	frames->position.next += record->size;
	frames->info.records += record->type == PERF_RECORD_SAMPLE;
}

u32 frames_read(const struct frames *frames, size_t *offset, void *buffer, u32 room, bool *more)
{
	u32 length = 0;

	while (*offset < frames->bytes.length) {
		const struct persistent_frame *frame = (const void *)(frames->bytes.data + *offset);

		if (frame->size > room - length)
			break;
		memcpy((char *)buffer + length, frame, frame->size);
		length += frame->size;
		*offset += frame->size;
	}
	*more = *offset < frames->bytes.length;
	return length;
}
