/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_RECORDING_TIMEBASE_H
#define PERSIST_IO_RECORDING_TIMEBASE_H

#include "recording/recording.h"

/* Relates the clock of an event's records to the others. */
struct timebase {
	const struct recording *recording;
	struct persistent_info info;	/* the latest reading of the clocks */
	u64 sure_from;			/* an earlier record may be from before a suspend */
};

void timebase_init(struct timebase *base, const struct recording *recording);

/*
 * Sets @real to a record's wall-clock time. Returns false if that is only the
 * latest that it can be, since the records' clock stood still in a suspend.
 */
bool timebase_real(struct timebase *base, u64 time, u64 *real);

/* The most by which timebase_real() can be too late, where it is not sure. */
u64 timebase_slept(const struct timebase *base);

/* Whether a record is surely older than @boot, a time on CLOCK_BOOTTIME. */
bool timebase_is_before(struct timebase *base, u64 time, u64 boot);

/* The name of the records' clock, as 'perf record -k' has it, or "perf" for its default. */
const char *timebase_clock_name(const struct persistent_info *info);

#endif
