// SPDX-License-Identifier: GPL-2.0
/*
 * What an event tells about itself, its sources and its rings.
 */
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core/rings.h"
#include "read/cursor.h"
#include "read/mmap.h"
#include "read/query.h"
#include "read/sample.h"
#include "ring/compact.h"

int persistent_query_event(const struct persistent_event *event, struct persistent_info *info)
{
	ktime_t mono;

	if (info->flags)
		return -EINVAL;

	*info = (struct persistent_info) {
		.id = event->id,
		.origin = event->origin,
		.mode = event->mode,
		.nr_sources = persistent_event_nr_sources(event),
		.nr_rings = event->nr_rings,
		.clockid = event->clockid,
		.created = event->created,
		.suspended = persistent_time_slept() - event->slept,
	};
	strscpy(info->name, event->name, sizeof(info->name));

	/* From one reading where we can, so that a record has the same wall time for all. */
	preempt_disable();
	mono = ktime_get();
	info->now = event->clock();
	preempt_enable();
	info->now_real = ktime_to_ns(ktime_mono_to_real(mono));
	info->now_boot = ktime_to_ns(ktime_mono_to_any(mono, TK_OFFS_BOOT));
	if (event->clockid == CLOCK_BOOTTIME)
		info->now = info->now_boot;
	else if (event->clockid == CLOCK_MONOTONIC)
		info->now = ktime_to_ns(mono);
	else if (event->clockid == CLOCK_REALTIME)
		info->now = info->now_real;
	return 0;
}

static int put_attr(const struct persistent_source_info *info, struct perf_event_attr *attr)
{
	char __user *to = u64_to_user_ptr(info->attr);
	size_t size = min_t(size_t, info->attr_size, sizeof(*attr));

	attr->size = size;
	if (copy_to_user(to, attr, size) || clear_user(to + size, info->attr_size - size))
		return -EFAULT;
	return 0;
}

int persistent_query_source(struct persistent_event *event, struct persistent_source_info *info)
{
	struct persistent_count count = {};
	int cpu = info->count_cpu;
	struct perf_event_attr attr;

	if (info->flags & ~PERSISTENT_SOURCE_COUNT || info->reserved ||
	    info->index >= persistent_event_nr_sources(event) || info->attr_size > PAGE_SIZE ||
	    cpu < -1 || cpu >= (int)nr_cpu_ids)
		return -EINVAL;

	memset(info->name, 0, sizeof(info->name));
	info->state = 0;
	info->padding = 0;
	if (mutex_lock_interruptible(&event->lock))
		return -ERESTARTSYS;
	event->producer->describe(event, info, &attr);
	if (info->flags & PERSISTENT_SOURCE_COUNT)
		event->producer->count(event, info->index, cpu, &count);
	mutex_unlock(&event->lock);

	info->count = count.value;
	info->time_enabled = count.enabled;
	info->time_running = count.running;
	return info->attr ? put_attr(info, &attr) : 0;
}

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

/* A compact ring numbers its records, so its first frame tells all the rest. */
static void finish_compact(const struct persistent_ring *ring, const struct persistent_span *span,
			   const struct persistent_frame *first, struct persistent_ring_info *info)
{
	if (info->records) {
		info->records = span->end.next - first->position.next;
		info->last_time = READ_ONCE(to_compact(ring)->last_time);
	}
	info->lost = span->end.next - span->start.next - info->records +
		     span->end.dropped - span->start.dropped;
}

/* Only a read can tell what a reader would get. */
static int ring_stats(const struct persistent_event *event, const struct persistent_ring *ring,
		      struct persistent_ring_info *info)
{
	bool compact = ring->format == PERSISTENT_FORMAT_COMPACT;
	struct persistent_buffer out = { .size = compact ? SZ_16K : SZ_1M };
	struct persistent_scratch *scratch = persistent_scratch_alloc();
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
		if (compact || !cursor.in_pass)
			break;
	}
	if (!err && compact)
		finish_compact(ring, &cursor.span, out.data, info);

	persistent_cursor_release(&cursor);
	kvfree(out.data);
	kvfree(scratch);
	return err;
}

int persistent_query_ring(const struct persistent_event *event, struct persistent_ring_info *info)
{
	struct persistent_ring *ring;
	int err = 0;

	if (info->flags & ~PERSISTENT_RING_STATS || info->reserved ||
	    info->index >= event->nr_rings)
		return -EINVAL;
	ring = persistent_ring_get(event, info->index);
	if (!ring)
		return -ENXIO;

	*info = (struct persistent_ring_info) {
		.flags = info->flags,
		.index = info->index,
		.cpu = ring->cpu,
		.format = ring->format,
		.data_size = ring->size,
		.mmap_offset = (u64)info->index << PERSISTENT_MMAP_SHIFT,
		.mmap_size = PAGE_SIZE + ring->size,
	};
	if (ring->format == PERSISTENT_FORMAT_COMPACT)
		info->throttled = persistent_compact_throttled(to_compact(ring));
	if (info->flags & PERSISTENT_RING_STATS && ring->format != PERSISTENT_FORMAT_SIDEBAND)
		err = ring_stats(event, ring, info);
	persistent_ring_put(ring);
	return err;
}
