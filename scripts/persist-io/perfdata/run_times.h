/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_PERFDATA_RUN_TIMES_H
#define PERSIST_IO_PERFDATA_RUN_TIMES_H

#include "base/tidmap.h"
#include "perfdata/sched_records.h"
#include "perfdata/write.h"
#include "recording/stream.h"

/* The id of the sums' source. They are not records, so a reader of dumps leaves them out. */
#define RUN_TIMES_ID (1ULL << 62)

/* How long each thread has run, for 'perf sched latency'. A zeroed one adds nothing. */
struct run_times {
	const struct sched_kind *switches;
	const struct source *teller;	/* of the switches */
	struct made_source made;
	struct run *cpus;
	u32 nr_cpus;
	struct tidmap threads;
	u64 start;		/* of the event's samples, since it last paused; or 0 */
	u64 end;
};

/*
 * The source of switches to take the sums from, or NULL if the dump needs none or cannot
 * have them. The caller must still see that no filter or scope holds any switch back.
 */
const struct source *run_times_find_teller(const struct sched_records *records,
					   const struct recording *recording);

/* Returns the source that the dump must describe. @times must not move afterwards. */
const struct made_source *run_times_init(struct run_times *times,
					 const struct sched_records *records,
					 const struct source *teller);

/* Give it each gap, and each sample once that is in @out. */
void run_times_note(struct run_times *times, struct buf *out, const struct item *item);

/* @event was stopped or frozen since its last sample. Call it before giving the next. */
void run_times_pause(struct run_times *times, const struct recording *event);

/* Adds the sums that remain, at @time. */
void run_times_finish(struct run_times *times, struct buf *out, u64 time);
void run_times_free(struct run_times *times);

#endif
