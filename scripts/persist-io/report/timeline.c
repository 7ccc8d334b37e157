// SPDX-License-Identifier: GPL-2.0
/*
 * Records as a timeline in the Trace Event format, written as they are read.
 * The format's only tracks are threads, so each CPU poses as one, and each
 * event as a process: its switches and gaps say nothing of another's.
 * timeline_waits.c adds the tracks of threads and disks.
 */
#include <stdio.h>
#include <stdlib.h>

#include "report/forms.h"
#include "report/timeline_waits.h"
#include "report/trace_events.h"

/* Viewers give a meaning to the id 0, and to a thread with its process's id. */
#define FIRST_PID 1
#define FIRST_TID 1000
/* More than there can be CPUs. */
#define TIDS_PER_EVENT 10000
/* Two more tracks come before that of "Any CPU", which is -1. */
#define PAUSES_CPU (-2)
#define MARKS_CPU (-3)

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

struct group {
	u32 index;
	struct track *tracks;	/* by place_of_cpu() */
	u32 nr_tracks;
	bool has_pauses;
	bool has_marks;
};

struct timeline {
	struct report *report;
	struct group *groups;	/* by event */
	struct group *group;	/* the one in hand */
	struct json json;
	struct buf text;
	u64 timeless;
};

static struct trace_track id_of_group(const struct group *group)
{
	return (struct trace_track){ .pid = FIRST_PID + group->index };
}

static struct trace_track id_of_cpu(const struct group *group, int cpu)
{
	return (struct trace_track){
		.pid = FIRST_PID + group->index,
		.tid = FIRST_TID + group->index * TIDS_PER_EVENT + cpu,
	};
}

static struct trace_track id_of(const struct timeline *timeline, const struct track *track)
{
	return id_of_cpu(timeline->group, cpu_of_place(track - timeline->group->tracks));
}

static void begin_slice(struct timeline *timeline, const struct track *track, const char *category,
			const char *name, u64 from, u64 to)
{
	trace_begin_slice(&timeline->json, id_of(timeline, track), category, name, from, to);
}

static struct track *get_track(struct timeline *timeline, int cpu)
{
	struct group *group = timeline->group;
	u32 place = place_of_cpu(cpu);
	struct track *track;
	char name[32];

	group->tracks = xextend(group->tracks, &group->nr_tracks, place + 1, sizeof(*track));
	track = &group->tracks[place];
	if (track->is_named)
		return track;

	track->is_named = true;
	snprintf(name, sizeof(name), "CPU %d", cpu);
	trace_name(&timeline->json, id_of(timeline, track), cpu >= 0 ? name : "Any CPU");
	trace_sort(&timeline->json, id_of(timeline, track), place);
	return track;
}

static const struct tracepoint *tracepoint_of(struct timeline *timeline, const struct item *item)
{
	return renderer_source(&timeline->report->renderer, item->sample.source)->tracepoint;
}

static void end_with_record(struct timeline *timeline, const struct item *item)
{
	const struct sample *sample = &item->sample;
	struct json *json = &timeline->json;

	json_known(json, "pid", sample->pid, sample->pid >= 0);
	json_known(json, "tid", sample->tid, sample->tid >= 0);
	json_string(json, "comm", item->comm);
	render_json_fields(json, tracepoint_of(timeline, item), sample);
	if (shows_period(sample))
		json_number(json, "period", sample->period);
	if (sample->chain || shows_ip(sample))
		trace_add_stack(json, timeline->report->symbols, item, &timeline->text);
	trace_end(&timeline->json);
}

static void add_instant(struct timeline *timeline, const struct track *track,
			const struct item *item)
{
	trace_begin_instant(&timeline->json, id_of(timeline, track), "record",
			    report_source_name(timeline->report, item->sample.source),
			    item->sample.time);
	end_with_record(timeline, item);
}

/* With no switch to end it, a slice goes only as far as its thread is known to have run. */
static void break_off(struct timeline *timeline, struct track *track)
{
	if (track->is_running && track->tid) {
		begin_slice(timeline, track, "task", buf_string(&track->comm), track->since,
			    track->seen);
		json_number(&timeline->json, "tid", track->tid);
		json_bool(&timeline->json, "unfinished", true);
		trace_end(&timeline->json);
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
	render_json_gap(&timeline->json, &track->gap, cpu_of_place(track - timeline->group->tracks));
	trace_end(&timeline->json);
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
	for (u32 i = 0; item->cpu < 0 && i < timeline->group->nr_tracks; i++)
		break_off(timeline, &timeline->group->tracks[i]);
}

/* Not on the CPUs' tracks, since a few of their records may lie inside it. */
static void add_pause(struct timeline *timeline, const struct item *item)
{
	struct group *group = timeline->group;
	const struct trace_track id = id_of_cpu(group, PAUSES_CPU);
	struct json *json = &timeline->json;

	for (u32 i = 0; i < group->nr_tracks; i++) {
		if (item->is_repeat)
			group->tracks[i].is_running = false;
		break_off(timeline, &group->tracks[i]);
	}
	if (item->is_repeat)
		return;
	if (!group->has_pauses)
		trace_name(json, id, "Pauses");
	group->has_pauses = true;
	trace_begin_slice(json, id, "pause", pause_cause(item->pause_flags), item->gap_from,
			  item->gap_to);
	json_bool(json, "several", item->pause_flags & PERSISTENT_PAUSE_SEVERAL);
	trace_end(json);
}

/* It takes its name from the timeline's text. */
static void begin_landmark(struct timeline *timeline, const char *category, u64 time)
{
	const struct trace_track id = id_of_cpu(timeline->group, MARKS_CPU);

	if (!timeline->group->has_marks)
		trace_name(&timeline->json, id, "Marks and trigger");
	timeline->group->has_marks = true;
	trace_begin_instant(&timeline->json, id, category, buf_string(&timeline->text), time);
}

static void add_mark(struct timeline *timeline, const struct item *item)
{
	const struct tracepoint *tracepoint = tracepoint_of(timeline, item);
	const struct sample *sample = &item->sample;
	struct buf *text = &timeline->text;

	text->length = 0;
	if (!tracepoint || strcmp(tracepoint->name, "persistent:mark") ||
	    !fields_string(&tracepoint->fields, "text", sample->raw, sample->raw_size, text))
		return;
	begin_landmark(timeline, "mark", sample->time);
	trace_end(&timeline->json);
}

static void add_trigger(struct timeline *timeline, const struct recording *event)
{
	struct json *json = &timeline->json;
	struct cause cause;

	if (!recording_cause(event, &cause))
		return;
	timeline->text.length = 0;
	buf_printf(&timeline->text, "Trigger: %s", cause.source);
	begin_landmark(timeline, "trigger", cause.time);
	json_string(json, "source", cause.source);
	json_known(json, "cpu", cause.cpu, cause.cpu >= 0);
	trace_end(json);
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
		reach(timeline, &timeline->group->tracks[place_of_cpu(-1)], sample->time);
	if (add_switch(timeline, track, item))
		return;
	add_instant(timeline, track, item);
	add_mark(timeline, item);
	if (!track->is_running || sample->tid != (s64)track->tid)
		return;
	track->seen = sample->time;
	if (item->comm) {
		track->comm.length = 0;
		buf_str(&track->comm, item->comm);
	}
}

static void begin_group(struct timeline *timeline, const struct recording *event)
{
	timeline->group = &timeline->groups[event->part_index];
	timeline->group->index = event->part_index;
	trace_name(&timeline->json, id_of_group(timeline->group), event->info.name);
	add_trigger(timeline, event);
}

static void end_group(struct timeline *timeline, struct group *group)
{
	timeline->group = group;
	for (u32 i = 0; i < group->nr_tracks; i++) {
		break_off(timeline, &group->tracks[i]);
		draw_gap(timeline, &group->tracks[i], timeline->report->total.last_time);
		buf_free(&group->tracks[i].comm);
	}
	free(group->tracks);
}

static void add_ending(struct timeline *timeline)
{
	struct report *report = timeline->report;
	struct json *json = &timeline->json;

	for (u32 i = 0; i < recording_nr_events(report->recording); i++)
		end_group(timeline, &timeline->groups[i]);
	buf_char(&report->out, '\n');
	json_end_array(json);
	json_string(json, "displayTimeUnit", "ns");
	json_object(json, "otherData");
	json_string(json, "clock", timebase_clock_name(&report->recording->info));
	json_end_object(json);
	json_end_object(json);
	buf_char(&report->out, '\n');
}

void report_timeline(struct report *report)
{
	struct timeline timeline = { .report = report, .json.out = &report->out };
	const u32 nr_events = recording_nr_events(report->recording);
	struct wait_tracks *waits;
	const struct item *item;

	json_object(&timeline.json, NULL);
	json_array(&timeline.json, "traceEvents");
	timeline.groups = xcalloc(nr_events, sizeof(*timeline.groups));
	for (u32 i = 0; i < nr_events; i++)
		begin_group(&timeline, recording_event(report->recording, i));
	waits = wait_tracks_open(report, &timeline.json, FIRST_PID + nr_events);
	while ((item = report_next(report))) {
		timeline.group = &timeline.groups[item->event->part_index];
		if (item->kind == ITEM_GAP)
			add_gap(&timeline, item);
		else if (item->kind == ITEM_PAUSE)
			add_pause(&timeline, item);
		else if (sample_has_time(&item->sample))
			add_sample(&timeline, item);
		else
			timeline.timeless++;
		report_flush_if_full(report);
	}
	if (timeline.timeless && !report->total.has_times)
		die("the records of '%s' have no times, so there is no timeline; open the events with PERF_SAMPLE_TIME",
		    recording_name(report->recording));
	if (timeline.timeless)
		note("left out %llu record%s with no time", timeline.timeless,
		     plural(timeline.timeless));
	wait_tracks_close(waits);
	add_ending(&timeline);

	free(timeline.groups);
	buf_free(&timeline.text);
}
