// SPDX-License-Identifier: GPL-2.0
/* The elements of the Trace Event format, whose times are microseconds. */
#include "report/trace_events.h"

/* A double has 53 bits, and a reader rounds each of three numbers twice. */
#define SAFE_BITS 49

static void begin_event(struct json *json, struct trace_track track, const char *phase,
			const char *name)
{
	json_next_line(json);
	json_object(json, NULL);
	json_string(json, "ph", phase);
	json_number(json, "pid", track.pid);
	if (track.tid)
		json_number(json, "tid", track.tid);
	json_string(json, "name", name);
}

/*
 * Viewers read times as doubles, and then add them, or round or truncate them to nanoseconds.
 * An exact length would often reach past the start of the next slice, which they then nest or
 * drop. So it is 0.4 ns short, which rounding undoes; and shorter where doubles are coarser.
 */
static void add_length(struct json *json, u64 from, u64 to)
{
	u64 margin = 1 + (to >> SAFE_BITS);

	if (to < from + margin) {
		json_thousandths(json, "dur", 0);
		return;
	}
	json_thousandths(json, "dur", to - from - margin);
	buf_char(json->out, '6');
}

void trace_begin_slice(struct json *json, struct trace_track track, const char *category,
		       const char *name, u64 from, u64 to)
{
	begin_event(json, track, "X", name);
	json_string(json, "cat", category);
	json_thousandths(json, "ts", from);
	add_length(json, from, to);
	json_object(json, "args");
}

void trace_begin_instant(struct json *json, struct trace_track track, const char *category,
			 const char *name, u64 time)
{
	begin_event(json, track, "i", name);
	json_string(json, "cat", category);
	json_string(json, "s", "t");
	json_thousandths(json, "ts", time);
	json_object(json, "args");
}

void trace_end(struct json *json)
{
	json_end_object(json);
	json_end_object(json);
}

void trace_add_stack(struct json *json, struct symbols *symbols, const struct item *item,
		     struct buf *scratch)
{
	const struct frame *frames;
	size_t depth = symbols_stack(symbols, item, &frames);

	json_array(json, "stack");
	for (size_t i = 0; i < depth; i++) {
		scratch->length = 0;
		report_add_frame(scratch, &frames[i]);
		json_string(json, NULL, buf_string(scratch));
	}
	json_end_array(json);
}

void trace_name(struct json *json, struct trace_track track, const char *name)
{
	begin_event(json, track, "M", track.tid ? "thread_name" : "process_name");
	json_object(json, "args");
	json_string(json, "name", name);
	trace_end(json);
}

void trace_sort(struct json *json, struct trace_track track, u32 index)
{
	begin_event(json, track, "M", "thread_sort_index");
	json_object(json, "args");
	json_number(json, "sort_index", index);
	trace_end(json);
}

static void begin_arrow_end(struct json *json, struct trace_track track, const char *phase,
			    const char *name, u64 id, u64 time)
{
	begin_event(json, track, phase, name);
	json_string(json, "cat", name);
	json_number(json, "id", id);
	json_thousandths(json, "ts", time);
}

void trace_arrow(struct json *json, const char *name, u64 id, struct trace_track from, u64 start,
		 struct trace_track to, u64 end)
{
	begin_arrow_end(json, from, "s", name, id, start);
	json_end_object(json);
	begin_arrow_end(json, to, "f", name, id, end);
	/* To the slice that is there, and not to the next one. */
	json_string(json, "bp", "e");
	json_end_object(json);
}
