// SPDX-License-Identifier: GPL-2.0
/*
 * Records as a timeline in the Trace Event format, written as they are read.
 * The format's only tracks are threads, so each CPU poses as one.
 */
#include <stdlib.h>

#include "base/escape.h"
#include "report/report.h"

/* Viewers give a meaning to the id 0, and to a thread with its process's id. */
#define TRACE_PID 1
#define FIRST_TID 1000

struct track {
	bool is_named;
	bool has_records;
	u64 last_time;		/* of its newest record */
	struct gap gap;		/* since that one */
	u64 gap_from;
	u64 gap_to;

	/* The thread that the last switch went to, unless records may be missing since. */
	bool is_running;
	u64 tid;
	u64 since;
	u64 seen;		/* the time of its own newest record */
	struct buf comm;
};

struct timeline {
	struct report *report;
	struct track *tracks;	/* by place_of_cpu() */
	u32 nr_tracks;
	struct buf out;
	struct buf text;
	u64 timeless;
};

static void add_microseconds(struct buf *out, const char *prefix, u64 time)
{
	json_number(out, prefix, time / 1000, true);
	buf_char(out, '.');
	buf_padded(out, time % 1000, 3, '0');
}

static void begin_event(struct timeline *timeline, const struct track *track, char phase,
			const char *name)
{
	struct buf *out = &timeline->out;

	buf_str(out, ",\n{\"ph\":\"");
	buf_char(out, phase);
	json_number(out, "\",\"pid\":", TRACE_PID, true);
	json_number(out, ",\"tid\":", FIRST_TID + cpu_of_place(track - timeline->tracks), true);
	buf_str(out, ",\"name\":");
	json_string(out, name);
}

/* The caller adds the members of "args", and closes both objects. */
static void begin_slice(struct timeline *timeline, const struct track *track, const char *category,
			const char *name, u64 from, u64 to)
{
	struct buf *out = &timeline->out;

	begin_event(timeline, track, 'X', name);
	buf_printf(out, ",\"cat\":\"%s\"", category);
	add_microseconds(out, ",\"ts\":", from);
	add_microseconds(out, ",\"dur\":", to > from ? to - from : 0);
	buf_str(out, ",\"args\":{");
}

static struct track *get_track(struct timeline *timeline, int cpu)
{
	u32 place = place_of_cpu(cpu);
	struct track *track;

	if (place >= timeline->nr_tracks)
		timeline->tracks = xreallocarray(timeline->tracks, place + 1, sizeof(*track));
	while (timeline->nr_tracks <= place)
		timeline->tracks[timeline->nr_tracks++] = (struct track){};
	track = &timeline->tracks[place];
	if (track->is_named)
		return track;

	track->is_named = true;
	begin_event(timeline, track, 'M', "thread_name");
	if (cpu >= 0)
		buf_printf(&timeline->out, ",\"args\":{\"name\":\"CPU %d\"}}", cpu);
	else
		buf_str(&timeline->out, ",\"args\":{\"name\":\"Any CPU\"}}");
	begin_event(timeline, track, 'M', "thread_sort_index");
	buf_printf(&timeline->out, ",\"args\":{\"sort_index\":%u}}", place);
	return track;
}

static void add_stack(struct timeline *timeline, const struct item *item)
{
	const struct frame *frames;
	size_t depth = symbols_stack(timeline->report->symbols, item, &frames);

	buf_str(&timeline->out, ",\"stack\":[");
	for (size_t i = 0; i < depth; i++) {
		if (i)
			buf_char(&timeline->out, ',');
		timeline->text.length = 0;
		report_add_frame(&timeline->text, &frames[i]);
		json_string(&timeline->out, buf_string(&timeline->text));
	}
	buf_char(&timeline->out, ']');
}

static const struct tracepoint *tracepoint_of(struct timeline *timeline, const struct item *item)
{
	return renderer_source(&timeline->report->renderer, item->sample.source)->tracepoint;
}

static void end_with_record(struct timeline *timeline, const struct item *item)
{
	const struct sample *sample = &item->sample;
	struct buf *out = &timeline->out;

	json_number(out, "\"pid\":", sample->pid, sample->pid >= 0);
	json_number(out, ",\"tid\":", sample->tid, sample->tid >= 0);
	buf_str(out, ",\"comm\":");
	json_string(out, item->comm);
	render_json_fields(out, tracepoint_of(timeline, item), sample);
	if (shows_period(sample))
		json_number(out, ",\"period\":", sample->period, true);
	if (sample->chain || shows_ip(sample))
		add_stack(timeline, item);
	buf_str(out, "}}");
}

static void add_instant(struct timeline *timeline, const struct track *track,
			const struct item *item)
{
	begin_event(timeline, track, 'i', report_source_name(timeline->report, item->sample.source));
	add_microseconds(&timeline->out, ",\"cat\":\"record\",\"s\":\"t\",\"ts\":", item->sample.time);
	buf_str(&timeline->out, ",\"args\":{");
	end_with_record(timeline, item);
}

/* With no switch to end it, a slice goes only as far as its thread is known to have run. */
static void break_off(struct timeline *timeline, struct track *track)
{
	if (track->is_running && track->tid) {
		begin_slice(timeline, track, "task", buf_string(&track->comm), track->since,
			    track->seen);
		buf_printf(&timeline->out, "\"tid\":%llu,\"unfinished\":true}}", track->tid);
	}
	track->is_running = false;
}

/* Returns false for any other record, and for a switch that is only one in many. */
static bool parse_switch(const struct tracepoint *tracepoint, const struct sample *sample,
			 u64 *from, u64 *to)
{
	return tracepoint && !strcmp(tracepoint->name, "sched:sched_switch") &&
	       !sample->source->attr.freq && sample->period == 1 &&
	       fields_number(&tracepoint->fields, "prev_pid", sample->raw, sample->raw_size, from) &&
	       fields_number(&tracepoint->fields, "next_pid", sample->raw, sample->raw_size, to);
}

static const char *take_comm(struct track *track, const struct tracepoint *tracepoint,
			     const struct sample *sample, const char *field)
{
	track->comm.length = 0;
	fields_string(&tracepoint->fields, field, sample->raw, sample->raw_size, &track->comm);
	return buf_string(&track->comm);
}

static bool add_switch(struct timeline *timeline, struct track *track, const struct item *item)
{
	const struct tracepoint *tracepoint = tracepoint_of(timeline, item);
	const struct sample *sample = &item->sample;
	u64 from, to;

	if (item->cpu < 0 || !parse_switch(tracepoint, sample, &from, &to))
		return false;
	if (!track->is_running || track->tid != from) {
		/* The switch before this one was lost or filtered out, so no start is known. */
		add_instant(timeline, track, item);
	} else if (from) {
		/* By its name at the end, which is the program's if it has run exec(). */
		begin_slice(timeline, track, "task", take_comm(track, tracepoint, sample, "prev_comm"),
			    track->since, sample->time);
		end_with_record(timeline, item);
	}
	take_comm(track, tracepoint, sample, "next_comm");
	track->is_running = true;
	track->tid = to;
	track->since = sample->time;
	track->seen = sample->time;
	return true;
}

static void draw_gap(struct timeline *timeline, struct track *track, u64 end)
{
	u64 start = track->has_records ? track->last_time : timeline->report->total.first_time;

	if (gap_is_empty(&track->gap))
		return;
	/* The records on either side of it may not be among the selected ones. */
	if (start < track->gap_from)
		start = track->gap_from;
	if (end > track->gap_to)
		end = track->gap_to;
	if (start > end && timeline->report->total.has_times)
		start = end;
	timeline->text.length = 0;
	gap_describe(&timeline->text, &track->gap, -1);
	begin_slice(timeline, track, "gap", buf_string(&timeline->text), start, end);
	render_json_gap(&timeline->out, &track->gap, cpu_of_place(track - timeline->tracks));
	buf_str(&timeline->out, "}}");
	track->gap = (struct gap){};
}

/* It is drawn once its end is known. A ring that follows a task has lost records of any CPU. */
static void add_gap(struct timeline *timeline, const struct item *item)
{
	struct track *track = get_track(timeline, item->cpu);

	if (gap_is_empty(&track->gap))
		track->gap_from = item->gap_from;
	track->gap_to = item->gap_to;
	track->gap.lost = add_lost(track->gap.lost, item->gap.lost);
	track->gap.flags |= item->gap.flags;
	break_off(timeline, track);
	for (u32 i = 0; item->cpu < 0 && i < timeline->nr_tracks; i++)
		break_off(timeline, &timeline->tracks[i]);
}

static void reach(struct timeline *timeline, struct track *track, u64 time)
{
	draw_gap(timeline, track, time);
	track->has_records = true;
	track->last_time = time;
}

static void add_sample(struct timeline *timeline, const struct item *item)
{
	const struct sample *sample = &item->sample;
	struct track *track = get_track(timeline, item->cpu);

	reach(timeline, track, sample->time);
	if (item->cpu >= 0)
		reach(timeline, &timeline->tracks[place_of_cpu(-1)], sample->time);
	if (add_switch(timeline, track, item))
		return;
	add_instant(timeline, track, item);
	if (!track->is_running || sample->tid != (s64)track->tid)
		return;
	track->seen = sample->time;
	if (item->comm) {
		track->comm.length = 0;
		buf_str(&track->comm, item->comm);
	}
}

static void add_ending(struct timeline *timeline)
{
	struct report *report = timeline->report;
	struct buf *out = &timeline->out;

	for (u32 i = 0; i < timeline->nr_tracks; i++) {
		break_off(timeline, &timeline->tracks[i]);
		draw_gap(timeline, &timeline->tracks[i], report->total.last_time);
		buf_free(&timeline->tracks[i].comm);
	}
	buf_str(out, "\n],\"displayTimeUnit\":\"ns\",\"otherData\":{\"clock\":");
	json_string(out, timebase_clock_name(&report->recording.info));
	buf_str(out, "}}\n");
}

void report_timeline(struct report *report, int fd, const char *label)
{
	struct timeline timeline = { .report = report };
	const char *name = report->recording.info.name;
	struct buf *out = &timeline.out;
	const struct item *item;

	buf_printf(out, "{\"traceEvents\":[\n{\"ph\":\"M\",\"pid\":%d,", TRACE_PID);
	buf_str(out, "\"name\":\"process_name\",\"args\":{\"name\":");
	json_string(out, name);
	buf_str(out, "}}");
	while ((item = report_next(report))) {
		if (item->kind == ITEM_GAP)
			add_gap(&timeline, item);
		else if (sample_has_time(&item->sample))
			add_sample(&timeline, item);
		else
			timeline.timeless++;
		if (out->length >= BUF_FLUSH_SIZE)
			buf_flush(out, fd, label);
	}
	if (timeline.timeless && !report->total.has_times)
		die("the records of '%s' have no times, so there is no timeline; open the events with PERF_SAMPLE_TIME",
		    name);
	if (timeline.timeless)
		note("left out %llu record%s with no time", timeline.timeless,
		     plural(timeline.timeless));
	add_ending(&timeline);
	buf_flush(out, fd, label);

	free(timeline.tracks);
	buf_free(&timeline.text);
	buf_free(out);
}
