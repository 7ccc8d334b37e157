// SPDX-License-Identifier: GPL-2.0
/*
 * Records as a timeline in the Trace Event format, written as they are read.
 * The format's only tracks are threads, so each CPU poses as one, and each
 * event as a process: its switches and gaps say nothing of another's.
 */
#include <stdio.h>
#include <stdlib.h>

#include "report/forms.h"

/* Viewers give a meaning to the id 0, and to a thread with its process's id. */
#define FIRST_PID 1
#define FIRST_TID 1000
/* More than there can be CPUs. */
#define TIDS_PER_EVENT 10000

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
};

struct timeline {
	struct report *report;
	struct group *groups;	/* by event */
	struct group *group;	/* the one in hand */
	struct json json;
	struct buf text;
	u64 timeless;
};

static void begin_event(struct timeline *timeline, const struct track *track, const char *phase,
			const char *name)
{
	const struct group *group = timeline->group;
	struct json *json = &timeline->json;

	json_next_line(json);
	json_object(json, NULL);
	json_string(json, "ph", phase);
	json_number(json, "pid", FIRST_PID + group->index);
	if (track)
		json_number(json, "tid", FIRST_TID + group->index * TIDS_PER_EVENT +
					 cpu_of_place(track - group->tracks));
	json_string(json, "name", name);
}

/* Each of the begin_*() below leaves "args" open for its members, and this closes all. */
static void end_event(struct timeline *timeline)
{
	json_end_object(&timeline->json);
	json_end_object(&timeline->json);
}

/* Without @track, it is about the whole group. */
static void begin_metadata(struct timeline *timeline, const struct track *track, const char *name)
{
	begin_event(timeline, track, "M", name);
	json_object(&timeline->json, "args");
}

/* The format's times are microseconds. */
static void begin_slice(struct timeline *timeline, const struct track *track, const char *category,
			const char *name, u64 from, u64 to)
{
	struct json *json = &timeline->json;

	begin_event(timeline, track, "X", name);
	json_string(json, "cat", category);
	json_thousandths(json, "ts", from);
	json_thousandths(json, "dur", to > from ? to - from : 0);
	json_object(json, "args");
}

static void begin_instant(struct timeline *timeline, const struct track *track, const char *name,
			  u64 time)
{
	struct json *json = &timeline->json;

	begin_event(timeline, track, "i", name);
	json_string(json, "cat", "record");
	json_string(json, "s", "t");
	json_thousandths(json, "ts", time);
	json_object(json, "args");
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
	begin_metadata(timeline, track, "thread_name");
	json_string(&timeline->json, "name", cpu >= 0 ? name : "Any CPU");
	end_event(timeline);
	begin_metadata(timeline, track, "thread_sort_index");
	json_number(&timeline->json, "sort_index", place);
	end_event(timeline);
	return track;
}

static void add_stack(struct timeline *timeline, const struct item *item)
{
	const struct frame *frames;
	size_t depth = symbols_stack(timeline->report->symbols, item, &frames);

	json_array(&timeline->json, "stack");
	for (size_t i = 0; i < depth; i++) {
		timeline->text.length = 0;
		report_add_frame(&timeline->text, &frames[i]);
		json_string(&timeline->json, NULL, buf_string(&timeline->text));
	}
	json_end_array(&timeline->json);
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
		add_stack(timeline, item);
	end_event(timeline);
}

static void add_instant(struct timeline *timeline, const struct track *track,
			const struct item *item)
{
	begin_instant(timeline, track, report_source_name(timeline->report, item->sample.source),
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
		end_event(timeline);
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
	end_event(timeline);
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
	begin_metadata(timeline, NULL, "process_name");
	json_string(&timeline->json, "name", event->info.name);
	end_event(timeline);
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
	const struct item *item;

	json_object(&timeline.json, NULL);
	json_array(&timeline.json, "traceEvents");
	timeline.groups = xcalloc(nr_events, sizeof(*timeline.groups));
	for (u32 i = 0; i < nr_events; i++)
		begin_group(&timeline, recording_event(report->recording, i));
	while ((item = report_next(report))) {
		timeline.group = &timeline.groups[item->event->part_index];
		if (item->kind == ITEM_GAP)
			add_gap(&timeline, item);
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
	add_ending(&timeline);

	free(timeline.groups);
	buf_free(&timeline.text);
}
