// SPDX-License-Identifier: GPL-2.0
/*
 * A ring's rate is its bytes over the time in which they were recorded. That time runs to the
 * present, not to the newest record, or one burst would pass for a rate. Pauses are left out.
 */
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "module/history.h"

/* No machine sleeps and wakes again in less. */
#define SHORTEST_SUSPEND (2 * NSEC_PER_SEC)

struct pause_log {
	bool is_known;
	u32 nr;
	struct persistent_pause each[PERSISTENT_PAUSES_MAX];
};

static void load_pauses(struct pause_log *log, const struct recording *event)
{
	struct persistent_pauses request = { .size = sizeof(request), .buf = (uintptr_t)log->each };

	log->is_known = !ioctl(event->fd, PERSISTENT_IOC_PAUSES, &request);
	log->nr = log->is_known ? request.nr : 0;
}

/* The size would not do: a ring may not have filled since it was cleared, or made larger. */
static u64 bytes_held(const struct recording *event, const struct persistent_ring_info *ring)
{
	const size_t length = sysconf(_SC_PAGESIZE);
	struct perf_event_mmap_page *page;
	u64 tail, bytes;

	page = mmap(NULL, length, PROT_READ, MAP_SHARED, event->fd, ring->mmap_offset);
	if (page == MAP_FAILED)
		return 0;
	/* The ring is written backward, and neither end ever moves forward. */
	tail = __atomic_load_n(&page->data_tail, __ATOMIC_ACQUIRE);
	bytes = tail - __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
	munmap(page, length);
	return bytes < ring->data_size ? bytes : ring->data_size;
}

/* Since creation or the last clear. Only the first source is sure to have been there all along. */
static u64 time_in_all(const struct recording *event, int cpu)
{
	struct persistent_source_info info;

	recording_count(event, 0, cpu, &info);
	return info.state & PERSISTENT_STATE_REMOVED ? 0 : info.time_enabled;
}

/* The time of recording between two moments, or 0 if that cannot be known. */
static u64 time_between(const struct recording *event, const struct pause_log *log, u64 from, u64 to)
{
	u64 time = to - from;

	for (u32 i = 0; i < log->nr; i++) {
		const struct persistent_pause *pause = &log->each[i];
		const u64 start = pause->from > from ? pause->from : from;
		const u64 end = pause->to < to ? pause->to : to;

		if (start >= end)
			continue;
		if (pause->flags & PERSISTENT_PAUSE_SEVERAL || end - start > time)
			return 0;
		time -= end - start;
	}
	/* Nothing tells when the machine slept, only for how long. */
	if (time > SHORTEST_SUSPEND && event->info.suspended > time / 10)
		return 0;
	return log->is_known ? time : 0;
}

static void set_rate(struct history *history, double rate)
{
	if (rate <= 0)
		return;
	history->rate = (u64)rate + ((u64)rate < rate);
	history->minute_size = sysconf(_SC_PAGESIZE);
	while (history->minute_size < 60 * rate && history->minute_size < 1ULL << 62)
		history->minute_size *= 2;
}

struct history history_measure(const struct recording *event,
			       const struct persistent_ring_info *rings, u32 nr_rings,
			       bool ends_at_creation)
{
	const u64 end = ends_at_creation ? event->info.created : event->info.now;
	const bool keeps = event->info.mode == PERSISTENT_MODE_KEEP;
	u64 shortest = UINT64_MAX, longest = 0;
	struct history history = {};
	struct pause_log log;
	bool is_full = false;
	double fastest = 0;

	if (recording_is_adopted(event) || event->info.mode == PERSISTENT_MODE_COUNT)
		return history;
	load_pauses(&log, event);
	for (const struct persistent_ring_info *ring = rings; ring < rings + nr_rings; ring++) {
		const bool has_wrapped = ring->lost && !keeps;
		const u64 time = !has_wrapped ? time_in_all(event, ring->cpu) :
				 time_between(event, &log, ring->first_time,
					      end > ring->last_time ? end : ring->last_time);
		double bytes;

		if (!has_wrapped && time > longest)
			longest = time;
		if (!ring->records && !ring->lost)
			continue;
		bytes = bytes_held(event, ring);
		/* The ring that cannot be measured may be the busiest. */
		if (!time || !bytes || !ring->records)
			return (struct history){};
		if (has_wrapped && time < shortest)
			shortest = time;
		history.has_wrapped |= has_wrapped;
		if (keeps && ring->lost) {
			is_full = true;
			bytes += bytes / ring->records * ring->lost;
		}
		if (bytes * NSEC_PER_SEC / time > fastest)
			fastest = bytes * NSEC_PER_SEC / time;
	}
	if (!is_full)
		history.held = history.has_wrapped ? shortest : longest;
	set_rate(&history, fastest);
	return history;
}
