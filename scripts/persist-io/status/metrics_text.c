// SPDX-License-Identifier: GPL-2.0
/* Prometheus's text format. Dashboards rely on these names: add, but never rename. */
#include "base/escape.h"
#include "status/metrics_text.h"

#define PREFIX "perf_persistent_"

/* By Prometheus's conventions, the name tells the type and the unit. */
static const struct {
	const char *name;
	const char *help;
} families[NR_METRICS] = {
	[METRIC_MODULE_LOADED] = { "module_loaded",
		"Whether the kernel has perf_persistent." },
	[METRIC_RESERVED] = { "reserved_bytes",
		"Memory that outlasts a reboot; 0 if the module has refused the range." },
	[METRIC_RESERVED_ROOM] = { "reserved_free_bytes",
		"Reserved memory that this boot's events can still take." },
	[METRIC_KEPT_BOOTS] = { "kept_boots",
		"Earlier boots in the folder of recover." },
	[METRIC_CRASHED_BOOTS] = { "crashed_boots",
		"Kept boots that were not shut down." },
	[METRIC_LOST_BOOTS] = { "lost_boots",
		"Kept boots whose records were overwritten before they were recovered." },
	[METRIC_LAST_ENDING] = { "last_boot_ending",
		"1 for the way in which the latest kept boot ended, and 0 for the others." },
	[METRIC_LAST_END_TIME] = { "last_boot_end_timestamp_seconds",
		"When the latest kept boot was last alive, since 1970." },
	[METRIC_LAST_CRASH_TIME] = { "last_crash_timestamp_seconds",
		"When the latest crashed boot was last alive, since 1970." },
	[METRIC_INFO] = { "event_info",
		"The event's mode and origin; always 1." },
	[METRIC_STATE] = { "state",
		"1 for the state that the event is in, and 0 for the others." },
	[METRIC_CREATION_TIME] = { "creation_timestamp_seconds",
		"When the event was created, since 1970." },
	[METRIC_MEMORY] = { "memory_bytes",
		"Kernel memory that the event uses." },
	[METRIC_FREEZES] = { "freezes_total",
		"How often the event has been frozen." },
	[METRIC_SNAPSHOTS] = { "snapshots",
		"Snapshots that the event has now." },
	[METRIC_SNAPSHOTS_TAKEN] = { "snapshots_taken_total",
		"Snapshots that have been taken of the event." },
	[METRIC_SNAPSHOTS_MISSED] = { "snapshots_missed_total",
		"Triggers that got no snapshot." },
	[METRIC_SNAPSHOT_TIME] = { "last_snapshot_timestamp_seconds",
		"When the latest snapshot was triggered, since 1970; absent once it is released." },
	[METRIC_UNTRACKED_WAITS] = { "untracked_waits_total",
		"Waits that a slow- source had no room to time." },
	[METRIC_LOST_CPUS] = { "lost_cpus",
		"CPUs on which the event could not resume after hotplug." },
	[METRIC_LOST_TASKS] = { "lost_tasks_total",
		"New tasks that an adopted event had no memory to follow." },
	[METRIC_READABLE] = { "readable",
		"0 if the counts and losses are missing, because the event's device could not be opened." },
	[METRIC_COUNT] = { "count_total",
		"What the source has counted, not scaled for multiplexing." },
	[METRIC_CLOCK] = { "clock_seconds_total",
		"What cpu-clock or task-clock has counted." },
	[METRIC_SCALED] = { "count_scaled",
		"What a hardware source would have counted without multiplexing; an estimate, which can fall." },
	[METRIC_ENABLED] = { "enabled_seconds_total",
		"Time for which a hardware source was on." },
	[METRIC_RUNNING] = { "running_seconds_total",
		"Time for which a hardware source had a counter." },
	[METRIC_RECORDS] = { "records",
		"Records that a reader would get now." },
	[METRIC_LOST] = { "lost_records_total",
		"Records that were overwritten, or did not fit." },
	[METRIC_LOSS_UNKNOWN] = { "loss_unknown",
		"1 if some CPU has lost records that cannot be counted." },
	[METRIC_THROTTLES] = { "throttles_total",
		"How often perf has throttled a source, which takes no samples meanwhile." },
};

/* A value must be UTF-8, and the format has no escape for other bytes; so it is as show prints it. */
void metrics_label(struct buf *labels, const char *name, const char *value)
{
	struct buf shown = {};

	text_string(&shown, value);
	buf_printf(labels, "%s%s=\"", labels->length ? "," : "", name);
	for (size_t i = 0; i < shown.length; i++) {
		if (shown.data[i] == '\\' || shown.data[i] == '"')
			buf_char(labels, '\\');
		buf_char(labels, shown.data[i]);
	}
	buf_char(labels, '"');
	buf_free(&shown);
}

void metrics_add(struct metrics *metrics, enum metric metric, const struct buf *labels, u64 value)
{
	const char *name = families[metric].name;
	struct buf *out = &metrics->series[metric];

	if (!out->length) {
		buf_printf(out, "# HELP " PREFIX "%s %s\n", name, families[metric].help);
		buf_printf(out, "# TYPE " PREFIX "%s %s\n", name,
			   strstr(name, "_total") ? "counter" : "gauge");
	}
	buf_str(out, PREFIX);
	buf_str(out, name);
	if (labels) {
		buf_char(out, '{');
		buf_add(out, labels->data, labels->length);
		buf_char(out, '}');
	}
	if (strstr(name, "_seconds"))
		buf_printf(out, " %llu.%09llu\n", value / NSEC_PER_SEC, value % NSEC_PER_SEC);
	else
		buf_printf(out, " %llu\n", value);
}

void metrics_finish(struct metrics *metrics, const struct outfile *file)
{
	for (int i = 0; i < NR_METRICS; i++) {
		buf_flush(&metrics->series[i], file->fd, file->label);
		buf_free(&metrics->series[i]);
	}
}
