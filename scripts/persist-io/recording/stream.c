// SPDX-License-Identifier: GPL-2.0
/* Reads an event's rings through bounded buffers, and merges them by time. */
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#include "recording/stream.h"

/*
 * Records grow when they leave a compact ring. This takes a ring of the default
 * size in one call, before a busy writer can overwrite its oldest records.
 */
#define READ_SIZE (1280 * 1024)

/* The rings share this, if they are many. */
#define SHARED_SIZE (16 * 1024 * 1024)

#define NO_HORIZON UINT64_MAX

/* A time that is further ahead is damage, for which it is no use to wait. */
#define MAX_AHEAD (60 * NSEC_PER_SEC)

struct reader {
	struct persistent_ring_info ring;
	bool exists;
	const struct source *usual;

	u8 *data;		/* frames; its pages are touched only when filled */
	u32 length;
	u32 offset;
	u32 frame_end;
	bool more;
	bool is_behind;		/* it is still giving what an earlier pass left */
	struct persistent_position position;	/* of @offset */

	char comm[COMM_SIZE];
	u64 cgroup;		/* of that task, or 0 */
	struct gap gap;		/* comes before @next */
	struct persistent_position after_gap;
	u64 time_before;	/* of the record before @gap and @next, or 0 */
	struct item next;	/* its record is NULL once the ring has no more */
	u64 due;		/* its place among the readers */
};

/* One event's pauses, and how they are given. */
struct breaks {
	struct pauses pauses;
	u64 given;		/* the end of the latest that has been an item */
	u64 given_here;		/* the same, since the event's last sample */
};

struct stream {
	struct recording *recording;
	u32 read_size;
	u64 horizon;		/* later records wait for the next pass */
	struct reader *readers;
	struct reader **heap;	/* the readers with something left, earliest first */
	u32 heap_size;
	bool top_is_spent;
	struct item gap;
	struct breaks *breaks;	/* by event */
	bool gives_pauses;
	bool gives_gaps_early;
	struct item pause;
	struct item *from_files;	/* waits behind a pause */
	struct stream_filter *filter;
};

static void __noreturn bad_record(const struct reader *reader)
{
	const struct recording *event = reader->next.event;

	die("ring %u of '%s' gave a damaged record", reader->next.ring - event->first_ring,
	    event->info.name);
}

static void look_up_ring(const struct stream *stream, struct reader *reader)
{
	reader->exists = recording_ring(stream->recording, reader->next.ring, 0, &reader->ring);
}

static void fill(const struct stream *stream, struct reader *reader, u32 flags)
{
	const struct recording *recording = stream->recording;

	if (!reader->data)
		reader->data = xreallocarray(NULL, stream->read_size, 1);
	reader->length = recording->ops->read(recording, reader->next.ring, flags, reader->data,
					      stream->read_size, &reader->more);
	reader->offset = 0;
	reader->frame_end = 0;
	if (flags & PERSISTENT_READ_BEGIN)
		reader->is_behind = false;
	if (reader->length && !reader->exists)
		look_up_ring(stream, reader);
}

static void enter_frame(struct reader *reader)
{
	const struct persistent_frame *frame = (const void *)(reader->data + reader->offset);
	u32 left = reader->length - reader->offset;

	if (left < sizeof(*frame) || frame->size > left || frame->header_size > frame->size ||
	    frame->header_size < sizeof(*frame) || (frame->size | frame->header_size) % 8)
		bad_record(reader);
	reader->gap.lost = add_lost(reader->gap.lost, frame->lost);
	reader->gap.flags |= frame->flags;
	reader->ring.cpu = frame->cpu;
	reader->position = frame->position;
	reader->after_gap = frame->position;
	reader->frame_end = reader->offset + frame->size;
	reader->offset += frame->header_size;
}

static const struct perf_event_header *next_record(const struct stream *stream,
						   struct reader *reader)
{
	const struct perf_event_header *record;

	while (reader->offset == reader->frame_end) {
		if (reader->offset < reader->length)
			enter_frame(reader);
		else if (reader->more)
			fill(stream, reader, 0);
		else if (reader->is_behind)
			fill(stream, reader, PERSISTENT_READ_BEGIN);
		else
			return NULL;
	}
	record = (const void *)(reader->data + reader->offset);
	if (!record->size || record->size % 8 || record->size > reader->frame_end - reader->offset)
		bad_record(reader);
	reader->offset += record->size;
	if (reader->ring.format != PERSISTENT_FORMAT_COMPACT)
		reader->position.next += record->size;
	else if (record->type == PERF_RECORD_SAMPLE)
		reader->position.next++;
	return record;
}

/* In a compact ring a COMM is no event of its own: it names the samples after it. */
static bool take_name(struct reader *reader, const struct perf_event_header *record)
{
	const size_t name_offset = sizeof(*record) + 2 * sizeof(u32);
	const char *name = (const char *)record + name_offset;
	size_t room;

	if (record->type != PERF_RECORD_COMM || record->size <= name_offset ||
	    reader->ring.format != PERSISTENT_FORMAT_COMPACT)
		return false;
	room = record->size - name_offset;
	memset(reader->comm, 0, COMM_SIZE);
	memcpy(reader->comm, name, strnlen(name, room < COMM_SIZE ? room : COMM_SIZE - 1));
	reader->next.comm = reader->comm;
	reader->cgroup = record->size == sizeof(struct persistent_comm) ?
				 ((const struct persistent_comm *)record)->cgroup : 0;
	return true;
}

/* Whoever opened an adopted ring can make it give anything. The other records are still good. */
static void skip_damaged(struct reader *reader)
{
	const struct recording *event = reader->next.event;
	/* A command may read its event twice. */
	static bool told;

	if (!told)
		note("ring %u of '%s' holds damaged records, which count as lost",
		     reader->next.ring - event->first_ring, event->info.name);
	told = true;
	reader->gap.lost = PERSISTENT_UNKNOWN;
	reader->after_gap = reader->position;
}

/* A change or a mark may have added the record's source since the sources were loaded. */
static bool parse(const struct stream *stream, struct reader *reader)
{
	struct item *item = &reader->next;

	while (!sample_parse(&item->sample, item->record, stream->recording, reader->usual))
		if (recording_is_adopted(item->event) || !recording_load_sources(stream->recording))
			return false;
	return true;
}

static void advance(const struct stream *stream, struct reader *reader)
{
	struct item *item = &reader->next;

	reader->time_before = item->order;
	for (;;) {
		item->record = next_record(stream, reader);
		if (!item->record)
			return;
		if (take_name(reader, item->record))
			continue;
		if (parse(stream, reader))
			break;
		skip_damaged(reader);
	}

	item->kind = item->record->type == PERF_RECORD_SAMPLE ? ITEM_SAMPLE : ITEM_SIDEBAND;
	item->cpu = item->sample.cpu >= 0 ? item->sample.cpu : reader->ring.cpu;
	item->after = reader->position;
	if (reader->cgroup)
		item->sample.cgroup = reader->cgroup;
	if (item->sample.time)
		item->order = item->sample.time;
	if (!stream->gives_gaps_early || !reader->time_before || gap_is_empty(&reader->gap))
		reader->due = item->order;
}

/* A record is held back only once, even if its CPU's clock runs ahead of ours. */
static bool is_finished(const struct stream *stream, const struct reader *reader)
{
	if (!reader->next.record)
		return gap_is_empty(&reader->gap);
	return !reader->is_behind && reader->next.sample.time > stream->horizon &&
	       reader->next.sample.time - stream->horizon < MAX_AHEAD;
}

static bool is_earlier(const struct reader *a, const struct reader *b)
{
	if (a->due != b->due)
		return a->due < b->due;
	return a->next.ring < b->next.ring;
}

static void sift_down(struct stream *stream, u32 place)
{
	struct reader **heap = stream->heap;
	struct reader *reader = heap[place];

	for (u32 child = 2 * place + 1; child < stream->heap_size; child = 2 * place + 1) {
		if (child + 1 < stream->heap_size && is_earlier(heap[child + 1], heap[child]))
			child++;
		if (!is_earlier(heap[child], reader))
			break;
		heap[place] = heap[child];
		place = child;
	}
	heap[place] = reader;
}

static const struct source *usual_source(const struct recording *recording, const struct item *item)
{
	const struct source *first = NULL;

	for (u32 i = 0; i < recording->nr_sources; i++) {
		const struct source *source = recording->sources[i];

		if (source->ring == (int)item->ring)
			return source;
		if (!first && source->event == item->event)
			first = source;
	}
	return first;
}

static struct stream *stream_new(struct recording *recording)
{
	struct stream *stream = xcalloc(1, sizeof(*stream));
	u32 count = recording->info.nr_rings, in_use = 0;

	stream->recording = recording;
	stream->horizon = NO_HORIZON;
	stream->readers = xcalloc(count, sizeof(*stream->readers));
	stream->heap = xcalloc(count, sizeof(*stream->heap));
	stream->breaks = xcalloc(recording_nr_events(recording), sizeof(*stream->breaks));
	for (u32 i = 0; i < count; i++) {
		stream->readers[i].next.event = recording_ring_event(recording, i);
		stream->readers[i].next.ring = i;
		look_up_ring(stream, &stream->readers[i]);
		in_use += stream->readers[i].exists;
	}
	stream->read_size = in_use > SHARED_SIZE / READ_SIZE ? SHARED_SIZE / in_use : READ_SIZE;
	if (stream->read_size < PERSISTENT_READ_MIN)
		stream->read_size = PERSISTENT_READ_MIN;
	return stream;
}

/* An unused number is read too: its ring may have come since, or its CPU been lost. */
static void begin_rings(struct stream *stream)
{
	for (u32 i = 0; i < stream->recording->info.nr_rings; i++) {
		struct reader *reader = &stream->readers[i];

		reader->is_behind = reader->next.record || reader->offset < reader->length ||
				    reader->more;
		if (!reader->is_behind)
			fill(stream, reader, PERSISTENT_READ_BEGIN);
	}
}

static void build_heap(struct stream *stream)
{
	stream->top_is_spent = false;
	for (u32 i = 0; i < stream->recording->info.nr_rings; i++) {
		struct reader *reader = &stream->readers[i];

		if (!reader->usual)
			reader->usual = usual_source(stream->recording, &reader->next);
		if (!reader->next.record)
			advance(stream, reader);
		if (!is_finished(stream, reader))
			stream->heap[stream->heap_size++] = reader;
	}
	for (u32 i = stream->heap_size / 2; i--;)
		sift_down(stream, i);
}

struct stream *stream_open(struct recording *recording)
{
	struct stream *stream = stream_new(recording);

	if (recording->ops->next) {
		recording_load_sources(recording);
		return stream;
	}
	begin_rings(stream);
	recording_load_sources(recording);
	build_heap(stream);
	return stream;
}

/* After the rings' passes have begun, so that each pause before their samples is known. */
static void load_pauses(struct stream *stream)
{
	for (u32 i = 0; i < recording_nr_events(stream->recording); i++)
		pauses_load(&stream->breaks[i].pauses, recording_event(stream->recording, i));
}

void stream_give_pauses(struct stream *stream)
{
	stream->gives_pauses = true;
	load_pauses(stream);
}

void stream_give_gaps_early(struct stream *stream)
{
	stream->gives_gaps_early = true;
}

bool stream_can_resume(const struct stream *stream, u32 ring)
{
	const struct reader *reader = &stream->readers[ring];

	return reader->exists && reader->ring.format != PERSISTENT_FORMAT_SIDEBAND;
}

struct stream *stream_open_at(struct recording *recording, const struct persistent_position *from)
{
	struct stream *stream = stream_new(recording);

	for (u32 i = 0; i < recording->info.nr_rings; i++) {
		if (stream_can_resume(stream, i) && !recording->ops->seek(recording, i, &from[i])) {
			stream_close(stream);
			return NULL;
		}
	}
	recording_load_sources(recording);
	return stream;
}

/*
 * A ring with nothing in it gives no frame, and so no position. Read from zero,
 * it gives one for a clear; and if there was none, zero is right.
 */
void stream_skip_cleared(struct stream *stream, struct persistent_position *from)
{
	for (u32 i = 0; i < stream->recording->info.nr_rings; i++) {
		struct reader *reader = &stream->readers[i];

		fill(stream, reader, PERSISTENT_READ_BEGIN);
		if (!reader->length)
			continue;
		enter_frame(reader);
		if (reader->gap.flags & PERSISTENT_FRAME_CLEARED) {
			reader->gap = (struct gap){};
			from[i] = reader->position;
		}
	}
}

void stream_resume_after(struct stream *stream, u64 time)
{
	for (u32 i = 0; i < stream->recording->info.nr_rings; i++)
		if (stream_can_resume(stream, i))
			stream->readers[i].next.order = time;
}

void stream_begin(struct stream *stream)
{
	const struct persistent_info *info = &stream->recording->info;

	recording_read_info(stream->recording, &stream->recording->info);
	if (info->nr_sources > stream->recording->nr_sources)
		recording_load_sources(stream->recording);
	/* On a clock that can be set back, old records may seem to lie in the future. */
	if (info->clockid != CLOCK_REALTIME && info->clockid != CLOCK_TAI)
		stream->horizon = info->now;
	begin_rings(stream);
	build_heap(stream);
}

bool stream_holds_back(const struct stream *stream)
{
	for (u32 i = 0; i < stream->recording->info.nr_rings; i++)
		if (stream->readers[i].next.record)
			return true;
	return false;
}

/* Records that did not fit are told of last, and only a full ring says when that was. */
static void date_gap(const struct reader *reader, struct item *gap)
{
	const struct item *next = &reader->next;

	if (next->record || next->event->info.mode == PERSISTENT_MODE_KEEP)
		gap->gap_from = reader->time_before;
	gap->gap_to = next->record && next->sample.time ? next->sample.time : UINT64_MAX;
}

/* The next of an event's pauses that is to come before @sample, or NULL. */
static const struct persistent_pause *pause_due(const struct breaks *breaks, bool is_own,
						const struct item *sample)
{
	const struct pauses *pauses = &breaks->pauses;

	for (u32 i = pauses->next; pauses->has_sample && i < pauses->count; i++) {
		if (pauses->each[i].from >= sample->sample.time)
			break;
		if (pauses->each[i].to > (is_own ? breaks->given_here : breaks->given))
			return &pauses->each[i];
	}
	return NULL;
}

static void pass_sample(struct breaks *breaks, u64 time)
{
	struct pauses *pauses = &breaks->pauses;

	if (!pauses->has_sample)
		pauses_pass(pauses, time);
	while (pauses->next < pauses->count && pauses->each[pauses->next].to <= time)
		pauses->next++;
	breaks->given_here = 0;
}

/* Returns @sample once no pause has to come before it. */
static struct item *pause_or_sample(struct stream *stream, struct item *sample)
{
	const u32 own = sample->event->part_index;

	for (u32 i = 0; i < recording_nr_events(stream->recording); i++) {
		struct breaks *breaks = &stream->breaks[i];
		const struct persistent_pause *pause = pause_due(breaks, i == own, sample);

		if (!pause)
			continue;
		stream->pause = (struct item){
			.kind = ITEM_PAUSE,
			.event = recording_event(stream->recording, i),
			.cpu = -1,
			.order = sample->order,
			.gap_from = pause->from,
			.gap_to = pause->to,
			.pause_flags = pause->flags,
			.is_repeat = pause->to <= breaks->given,
		};
		if (!stream->pause.is_repeat)
			breaks->given = pause->to;
		if (i == own)
			breaks->given_here = pause->to;
		stream->top_is_spent = false;
		return &stream->pause;
	}
	pass_sample(&stream->breaks[own], sample->sample.time);
	return sample;
}

static struct item *next_from_files(struct stream *stream)
{
	const struct recording *recording = stream->recording;
	struct item *item = stream->from_files ?: recording->ops->next(recording, stream->gives_gaps_early);
	struct item *given = item;

	if (item && stream->gives_pauses && item->kind == ITEM_SAMPLE)
		given = pause_or_sample(stream, item);
	stream->from_files = given == item ? NULL : item;
	return given;
}

struct item *stream_next_unfiltered(struct stream *stream)
{
	struct reader *top;

	if (!stream->heap_size)
		return stream->recording->ops->next ? next_from_files(stream) : NULL;

	/* Only now, since the caller's last item pointed into the reader's buffer. */
	top = stream->heap[0];
	if (stream->top_is_spent)
		advance(stream, top);
	if (is_finished(stream, top)) {
		if (!--stream->heap_size)
			return NULL;
		stream->heap[0] = stream->heap[stream->heap_size];
	}
	sift_down(stream, 0);

	top = stream->heap[0];
	stream->top_is_spent = gap_is_empty(&top->gap);
	if (stream->top_is_spent && stream->gives_pauses && top->next.kind == ITEM_SAMPLE)
		return pause_or_sample(stream, &top->next);
	if (stream->top_is_spent)
		return &top->next;

	stream->gap = (struct item){
		.kind = ITEM_GAP,
		.event = top->next.event,
		.ring = top->next.ring,
		.cpu = top->ring.cpu,
		.order = top->next.order,
		.after = top->after_gap,
		.gap = top->gap,
	};
	date_gap(top, &stream->gap);
	top->gap = (struct gap){};
	top->due = top->next.order;
	return &stream->gap;
}

void stream_set_filter(struct stream *stream, struct stream_filter *filter)
{
	stream->filter = filter;
}

struct stream_filter *stream_get_filter(const struct stream *stream)
{
	return stream->filter;
}

const struct item *stream_next(struct stream *stream)
{
	if (stream->filter)
		return stream->filter->next(stream->filter, stream);
	return stream_next_unfiltered(stream);
}

static void note_throttling(const struct stream *stream, const struct recording *event)
{
	u64 times = 0;

	for (u32 i = 0; i < event->info.nr_rings; i++) {
		struct persistent_ring_info ring;

		if (stream->readers[event->first_ring + i].exists && recording_ring(event, i, 0, &ring))
			times += ring.throttled;
	}
	if (times)
		note("perf throttled '%s' %llu time%s, and took no samples meanwhile; sample less often, or raise kernel.perf_event_max_sample_rate",
		     event->info.name, times, plural(times));
}

void stream_note_throttling(const struct stream *stream)
{
	for (u32 i = 0; i < recording_nr_events(stream->recording); i++)
		note_throttling(stream, recording_event(stream->recording, i));
}

void stream_close(struct stream *stream)
{
	if (stream->filter)
		stream->filter->close(stream->filter);
	for (u32 i = 0; i < stream->recording->info.nr_rings; i++)
		free(stream->readers[i].data);
	free(stream->readers);
	free(stream->heap);
	free(stream->breaks);
	free(stream);
}

void gap_describe(struct buf *out, const struct gap *gap, int cpu)
{
	if (cpu >= 0)
		buf_printf(out, "CPU %d: ", cpu);
	if (gap->lost == PERSISTENT_UNKNOWN)
		buf_str(out, "an unknown number of records lost");
	else
		buf_printf(out, "%llu record%s lost", gap->lost, plural(gap->lost));
	if (gap->flags & PERSISTENT_FRAME_CLEARED)
		buf_str(out, "; the event was cleared");
	if (gap->flags & PERSISTENT_FRAME_CPU_LOST)
		buf_str(out, "; recording could not resume after the CPU came back");
	if (gap->flags & GAP_DAMAGED)
		buf_str(out, "; the file is damaged or cut short");
	if (gap->flags & GAP_RESTARTED)
		buf_str(out, "; the event was made anew, as after a reboot");
	if (gap->flags & GAP_NO_FILE)
		buf_str(out, "; they are in no file that was read");
	if (gap->flags & GAP_DATE_SET)
		buf_str(out, "; the date was set forward");
	if (gap->flags & GAP_BAD_MEMORY)
		buf_str(out, "; the memory was damaged");
	if (gap->flags & GAP_UNFINISHED)
		buf_str(out, "; the machine stopped in the middle of one");
}
