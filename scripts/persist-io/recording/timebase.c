// SPDX-License-Identifier: GPL-2.0
/* Turns the times of records into wall-clock and boot time, as far as their clock allows. */
#include <time.h>

#include "recording/timebase.h"

/* NTP steers CLOCK_BOOTTIME, but not perf's clock, by up to one part in 2000. */
#define DRIFT_DIVISOR 1000

static bool stops_in_suspend(int clockid)
{
	return clockid < 0 || clockid == CLOCK_MONOTONIC || clockid == CLOCK_MONOTONIC_RAW;
}

static u64 time_slept(const struct recording *recording)
{
	return recording->machine->ops->time_slept(recording->machine);
}

/* The kernel tells for how long the machine has slept, but not when. */
void timebase_init(struct timebase *base, const struct recording *recording)
{
	const struct persistent_info *info = &recording->info;
	u64 age = info->now_boot - info->created;

	*base = (struct timebase){ .recording = recording, .info = *info };
	if (!stops_in_suspend(info->clockid) && !recording->is_undated)
		return;
	if (info->suspended || recording->is_undated)
		base->sure_from = info->now;
	else if (time_slept(recording) && age < info->now)
		/* An adopted ring has records from before the event was created. */
		base->sure_from = info->now - age;
}

/* A follower meets records that are newer than its reading of the clocks. */
static void catch_up(struct timebase *base, u64 time)
{
	u64 suspended = base->info.suspended;

	if (time <= base->info.now)
		return;
	recording_read_info(base->recording, &base->info);
	if (stops_in_suspend(base->info.clockid) && base->info.suspended != suspended)
		base->sure_from = base->info.now;
}

bool timebase_real(struct timebase *base, u64 time, u64 *real)
{
	catch_up(base, time);
	*real = time + (base->info.now_real - base->info.now);
	return time >= base->sure_from;
}

u64 timebase_slept(const struct timebase *base)
{
	u64 slept = time_slept(base->recording);

	/* A time namespace may hide it from the machine's answer. */
	return slept > base->info.suspended ? slept : base->info.suspended;
}

bool timebase_is_before(struct timebase *base, u64 time, u64 boot)
{
	const struct persistent_info *info = &base->info;
	u64 age;

	catch_up(base, time);
	age = info->now > time ? info->now - time : 0;
	if (info->clockid != CLOCK_BOOTTIME)
		age -= age / DRIFT_DIVISOR;
	return info->now_boot < boot + age;
}

const char *timebase_clock_name(const struct persistent_info *info)
{
	switch (info->clockid) {
	case CLOCK_REALTIME:
		return "realtime";
	case CLOCK_MONOTONIC:
		return "monotonic";
	case CLOCK_MONOTONIC_RAW:
		return "monotonic_raw";
	case CLOCK_BOOTTIME:
		return "boottime";
	case CLOCK_TAI:
		return "tai";
	default:
		return "perf";
	}
}
