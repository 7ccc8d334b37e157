/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_REPORT_TRACE_EVENTS_H
#define PERSIST_IO_REPORT_TRACE_EVENTS_H

#include "report/report.h"

/* The format's only tracks are threads, in processes. With no @tid, this is the process. */
struct trace_track {
	u32 pid;
	u32 tid;
};

/*
 * These add to the array "traceEvents", and take times in nanoseconds. A trace_begin_*()
 * leaves "args" open for its members, until trace_end().
 */
void trace_begin_slice(struct json *json, struct trace_track track, const char *category,
		       const char *name, u64 from, u64 to);
void trace_begin_instant(struct json *json, struct trace_track track, const char *category,
			 const char *name, u64 time);
void trace_end(struct json *json);

/* The member "stack": the names of @item's frames. @scratch is overwritten. */
void trace_add_stack(struct json *json, struct symbols *symbols, const struct item *item,
		     struct buf *scratch);

void trace_name(struct json *json, struct trace_track track, const char *name);
void trace_sort(struct json *json, struct trace_track track, u32 index);

/* Between two events that have been written: on @from at @start, and on @to at @end. */
void trace_arrow(struct json *json, const char *name, u64 id, struct trace_track from, u64 start,
		 struct trace_track to, u64 end);

#endif
