// SPDX-License-Identifier: GPL-2.0
/*
 * How many samples a ring holds, from when, and how many it has lost.
 */
#include <linux/slab.h>

#include "core/event.h"
#include "read/census.h"
#include "read/cursor.h"
#include "read/sample.h"
#include "read/stats.h"
#include "ring/borrowed.h"
#include "ring/landmarks.h"

static void note_record(const struct persistent_event *event,
			const struct perf_event_header *record, struct persistent_ring_info *info)
{
	struct persistent_sample sample;

	info->throttled += record->type == PERF_RECORD_THROTTLE;
	if (record->type != PERF_RECORD_SAMPLE)
		return;
	/* Damage, which may stand for any number of samples. */
	if (!persistent_sample_parse(event, info->index, record, &sample)) {
		info->lost = PERSISTENT_UNKNOWN;
		return;
	}
	if (!info->records++)
		info->first_time = sample.time;
	info->last_time = sample.time;
}

/* For a small ring of perf's, do as a reader would. */
static int read_through(const struct persistent_event *event, struct persistent_ring_info *info)
{
	struct persistent_scratch *scratch = persistent_scratch_alloc();
	struct persistent_buffer out = { .size = SZ_1M };
	struct persistent_cursor cursor = {};
	int err = 0;

	out.data = kvmalloc(out.size, GFP_KERNEL_ACCOUNT);
	if (!scratch || !out.data)
		err = -ENOMEM;

	while (!err) {
		struct persistent_frames frames = {};
		const struct perf_event_header *record;

		out.len = 0;
		err = persistent_cursor_read(&cursor, event, info->index, true, scratch, &out);
		while ((record = persistent_frames_next(&frames, &out)))
			note_record(event, record, info);
		info->lost = persistent_lost_sum(info->lost, frames.lost);
		if (!cursor.in_pass)
			break;
	}

	persistent_cursor_release(&cursor);
	kvfree(out.data);
	kvfree(scratch);
	return err;
}

/* Fills in what PERSISTENT_RING_STATS asks for. @ring holds samples, and is in @info's slot. */
int persistent_ring_stats(const struct persistent_event *event, const struct persistent_ring *ring,
			  struct persistent_ring_info *info)
{
	if (ring->format == PERSISTENT_FORMAT_COMPACT) {
		persistent_compact_stats(to_compact(ring), info);
		return 0;
	}
	if (to_borrowed(ring)->census)
		return persistent_census_read(to_borrowed(ring)->census, info);
	return read_through(event, info);
}
