/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_STATUS_METRICS_TEXT_H
#define PERSIST_IO_STATUS_METRICS_TEXT_H

#include "base/buf.h"
#include "base/outfile.h"

enum metric {
	METRIC_MODULE_LOADED,
	METRIC_RESERVED,
	METRIC_RESERVED_ROOM,
	METRIC_KEPT_BOOTS,
	METRIC_CRASHED_BOOTS,
	METRIC_LOST_BOOTS,
	METRIC_LAST_ENDING,
	METRIC_LAST_END_TIME,
	METRIC_LAST_CRASH_TIME,
	METRIC_INFO,
	METRIC_STATE,
	METRIC_CREATION_TIME,
	METRIC_MEMORY,
	METRIC_FREEZES,
	METRIC_SNAPSHOTS,
	METRIC_SNAPSHOTS_TAKEN,
	METRIC_SNAPSHOTS_MISSED,
	METRIC_SNAPSHOT_TIME,
	METRIC_UNTRACKED_WAITS,
	METRIC_LOST_CPUS,
	METRIC_LOST_TASKS,
	METRIC_READABLE,
	METRIC_COUNT,
	METRIC_CLOCK,
	METRIC_SCALED,
	METRIC_ENABLED,
	METRIC_RUNNING,
	METRIC_RECORDS,
	METRIC_LOST,
	METRIC_LOSS_UNKNOWN,
	METRIC_THROTTLES,
	NR_METRICS
};

/* The format wants all the series of a metric together. A zeroed one is empty. */
struct metrics {
	struct buf series[NR_METRICS];
};

/* Adds name="value" to a list of labels. Unlike values stay unlike. */
void metrics_label(struct buf *labels, const char *name, const char *value);

/* For a metric in seconds, @value is in nanoseconds. */
void metrics_add(struct metrics *metrics, enum metric metric, const struct buf *labels, u64 value);

/* Writes them all, and frees them. */
void metrics_finish(struct metrics *metrics, const struct outfile *file);

#endif
