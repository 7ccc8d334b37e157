// SPDX-License-Identifier: GPL-2.0
/*
 * Taking apart what a cursor gives, for the readers inside the module. Frames
 * and record sizes are the cursor's and can be trusted. A record's contents
 * cannot: the opener of a perf ring can move its head to anywhere.
 */
#include "core/event.h"
#include "read/cursor.h"
#include "read/sample.h"

/* The next record, or NULL at the end of @buffer. */
const struct perf_event_header *persistent_frames_next(struct persistent_frames *frames,
						       const struct persistent_buffer *buffer)
{
	const struct perf_event_header *record;

	while (frames->at == frames->frame_end) {
		const struct persistent_frame *frame = buffer->data + frames->at;

		if (frames->at >= buffer->len)
			return NULL;
		frames->lost = persistent_lost_sum(frames->lost, frame->lost);
		frames->frame_end += frame->size;
		frames->at += frame->header_size;
	}
	record = buffer->data + frames->at;
	frames->at += record->size;
	return record;
}

/* Which 64-bit word after a sample's header is its id; -1 if none is. */
int persistent_sample_id_word(u64 sample_type)
{
	if (sample_type & PERF_SAMPLE_IDENTIFIER)
		return 0;
	if (!(sample_type & PERF_SAMPLE_ID))
		return -1;
	return hweight64(sample_type & (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
					PERF_SAMPLE_ADDR));
}

struct words {
	const u64 *next;
	size_t left;
	u64 sample_type;
	bool overrun;
};

static const void *skip(struct words *w, u64 n)
{
	const u64 *start = w->next;

	w->overrun |= n > w->left;
	if (w->overrun)
		return NULL;
	w->next += n;
	w->left -= n;
	return start;
}

/* The next word if the sample has @part, and otherwise @absent. */
static u64 take(struct words *w, u64 part, u64 absent)
{
	const u64 *word = w->sample_type & part ? skip(w, 1) : NULL;

	return word ? *word : absent;
}

static void skip_counts(struct words *w, u64 format)
{
	u64 each = 1 + hweight64(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));
	u64 nr = format & PERF_FORMAT_GROUP ? take(w, PERF_SAMPLE_READ, 0) : 1;

	skip(w, hweight64(format & (PERF_FORMAT_TOTAL_TIME_ENABLED |
				    PERF_FORMAT_TOTAL_TIME_RUNNING)));
	skip(w, min_t(u64, nr, U16_MAX) * each);
}

/* Returns false for anything but a whole sample from one of the event's sources. */
bool persistent_sample_parse(const struct persistent_event *event, unsigned int ring,
			     const struct perf_event_header *record,
			     struct persistent_sample *sample)
{
	struct words w = { (const u64 *)(record + 1), record->size / sizeof(u64) - 1 };
	struct persistent_layout layout;
	union {
		u64 word;
		u32 half[2];
	} pair;

	if (record->type != PERF_RECORD_SAMPLE ||
	    !event->producer->layout(event, ring, record, &layout))
		return false;
	w.sample_type = layout.sample_type;

	*sample = (struct persistent_sample) {
		.user = (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER,
	};
	take(&w, PERF_SAMPLE_IDENTIFIER, 0);
	sample->ip = take(&w, PERF_SAMPLE_IP, 0);
	pair.word = take(&w, PERF_SAMPLE_TID, U64_MAX);
	sample->pid = pair.half[0];
	sample->tid = pair.half[1];
	sample->time = take(&w, PERF_SAMPLE_TIME, 0);
	sample->addr = take(&w, PERF_SAMPLE_ADDR, 0);
	take(&w, PERF_SAMPLE_ID, 0);
	take(&w, PERF_SAMPLE_STREAM_ID, 0);
	pair.word = take(&w, PERF_SAMPLE_CPU, U64_MAX);
	sample->cpu = pair.half[0];
	sample->period = take(&w, PERF_SAMPLE_PERIOD, layout.period);
	if (w.sample_type & PERF_SAMPLE_READ)
		skip_counts(&w, layout.read_format);

	if (w.sample_type & PERF_SAMPLE_CALLCHAIN) {
		sample->chain = (const void *)w.next;
		skip(&w, take(&w, PERF_SAMPLE_CALLCHAIN, 0));
	}
	if (w.sample_type & PERF_SAMPLE_RAW) {
		sample->raw = (const u32 *)w.next + 1;
		pair.word = take(&w, PERF_SAMPLE_RAW, 0);
		sample->raw_size = pair.half[0];
		/* With its size word, perf pads it to whole words. */
		w.overrun |= sample->raw_size % sizeof(u64) != sizeof(u32);
		skip(&w, sample->raw_size / sizeof(u64));
	}
	return !w.overrun;
}
