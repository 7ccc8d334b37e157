// SPDX-License-Identifier: GPL-2.0
/*
 * What an event tells about itself, its sources and its rings.
 */
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core/rings.h"
#include "read/mmap.h"
#include "read/query.h"
#include "read/stats.h"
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

int persistent_query_pauses(struct persistent_event *event, struct persistent_pauses *arg)
{
	struct persistent_pause *list;
	int err = 0;

	if (arg->flags || arg->reserved)
		return -EINVAL;
	if (mutex_lock_interruptible(&event->lock))
		return -ERESTARTSYS;
	persistent_freeze_settle(event);
	arg->nr = event->pauses.nr;
	/* The lock is not held across a copy to user space. */
	list = kmemdup(event->pauses.list, arg->nr * sizeof(*list), GFP_KERNEL);
	mutex_unlock(&event->lock);

	if (!list)
		return -ENOMEM;
	if (copy_to_user(u64_to_user_ptr(arg->buf), list, arg->nr * sizeof(*list)))
		err = -EFAULT;
	kfree(list);
	return err;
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
	info->changed = 0;
	info->moment = min(info->since ?: U64_MAX, persistent_gauge_now());
	if (mutex_lock_interruptible(&event->lock))
		return -ERESTARTSYS;
	event->producer->describe(event, info, &attr);
	if (info->flags & PERSISTENT_SOURCE_COUNT)
		event->producer->count(event, info->index, cpu, info->moment, &count);
	mutex_unlock(&event->lock);

	info->count = count.value;
	info->time_enabled = count.enabled;
	info->time_running = count.running;
	return info->attr ? put_attr(info, &attr) : 0;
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
		err = persistent_ring_stats(event, ring, info);
	persistent_ring_put(ring);
	return err;
}
