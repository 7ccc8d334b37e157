// SPDX-License-Identifier: GPL-2.0
/* Passes on the items of a stream that a selection asks for. */
#include <stdint.h>
#include <stdlib.h>

#include "base/escape.h"
#include "decode/comms.h"
#include "machine/cpulist.h"
#include "recording/cgroup.h"
#include "select/cgroups.h"
#include "select/filter.h"
#include "select/sources.h"
#include "select/tail.h"
#include "select/where.h"
#include "select/window.h"

struct choice {
	bool is_wanted;
	struct where where;
};

struct filter {
	struct stream_filter base;
	const struct recording *recording;
	const struct selection *selection;
	struct window window;
	struct choice *choices;	/* by kind */
	u32 nr_kinds;
	struct comms comms;
	bool any_selected;
	bool has_ended;
	u64 nameless;		/* samples that passed all but --comm, and have no name */
	u64 nameless_where;	/* the same for --where */
	u64 homeless;		/* samples that passed all but --cgroup, and have no known cgroup */
	bool any_in_cgroups;
	struct buf likely_cgroup;	/* what a --cgroup that matches nothing may have meant */
	struct tail tail;
	u64 tail_from;		/* the time of its first sample, once that has been given */

	/* Samples come in runs of one task. */
	char last_comm[COMM_SIZE];
	bool has_last_comm;
	bool last_comm_matches;
};

/* An adopted event's samples hold only what its process asked for. */
static void check_source(const struct selection *selection, const struct source *source)
{
	u64 has = source->attr.sample_type;
	struct buf name = {};
	const char *lacks;

	if ((selection->last || selection->since.base || selection->until.base) &&
	    !(has & PERF_SAMPLE_TIME))
		lacks = "time";
	else if ((selection->nr_pids || selection->comms.count) && !(has & PERF_SAMPLE_TID))
		lacks = "process";
	else if (selection->cpus && source->cpu < 0 && !(has & PERF_SAMPLE_CPU))
		lacks = "CPU";
	else
		return;
	text_string(&name, source->name);
	die("cannot select by %s: the samples of %s do not tell theirs", lacks, buf_string(&name));
}

static void choose_new_kinds(struct filter *filter)
{
	const struct recording *recording = filter->recording;
	u32 i = filter->nr_kinds;

	filter->choices = xextend(filter->choices, &filter->nr_kinds, recording->nr_kinds,
				  sizeof(*filter->choices));
	for (; i < recording->nr_kinds; i++) {
		const struct source *source = recording->kinds[i]->first;
		struct choice *choice = &filter->choices[i];

		choice->is_wanted = sources_want(filter->selection, recording->kinds[i]);
		if (!choice->is_wanted)
			continue;
		for (; source; source = source->next_of_kind)
			if (source->takes_samples)
				check_source(filter->selection, source);
		if (filter->selection->wheres.count)
			where_init(&choice->where, filter->selection, recording->kinds[i]);
	}
}

static bool takes_kind(struct filter *filter, const struct kind *kind)
{
	if (kind->index >= filter->nr_kinds)
		choose_new_kinds(filter);
	return filter->choices[kind->index].is_wanted;
}

static bool takes_cpu(const struct selection *selection, int cpu)
{
	return !selection->cpus || cpu < 0 || (cpu < CPULIST_MAX && selection->cpus->has[cpu]);
}

static bool takes_pid(const struct selection *selection, int pid, int tid)
{
	for (size_t i = 0; i < selection->nr_pids; i++)
		if (selection->pids[i] == pid || selection->pids[i] == tid)
			return true;
	return !selection->nr_pids;
}

/* A name may be given as show escapes it, or at its length before the kernel cut it. */
static bool comm_matches(const struct patterns *patterns, const char *comm)
{
	bool may_be_cut = strlen(comm) == COMM_SIZE - 1;
	struct buf shown = {};
	bool found = false;

	text_string(&shown, comm);
	for (size_t i = 0; i < patterns->count && !found; i++)
		found = pattern_matches(patterns->each[i], comm) ||
			!strcmp(patterns->each[i], buf_string(&shown)) ||
			(may_be_cut && !strncmp(patterns->each[i], comm, COMM_SIZE - 1));
	buf_free(&shown);
	return found;
}

static bool takes_comm(struct filter *filter, const struct item *item)
{
	const char *comm;

	if (!filter->selection->comms.count)
		return true;
	comm = comms_find(&filter->comms, item);
	if (!comm) {
		filter->nameless++;
		return false;
	}
	if (!filter->has_last_comm || memcmp(comm, filter->last_comm, COMM_SIZE)) {
		memcpy(filter->last_comm, comm, COMM_SIZE);
		filter->has_last_comm = true;
		filter->last_comm_matches = comm_matches(&filter->selection->comms, comm);
	}
	return filter->last_comm_matches;
}

static bool takes_fields(struct filter *filter, const struct item *item)
{
	const struct where *where = &filter->choices[item->sample.source->kind->index].where;
	const char *comm = where->needs_comm ? comms_find(&filter->comms, item) : "";

	if (!filter->selection->wheres.count)
		return true;
	filter->nameless_where += !comm;
	return comm && where_takes(where, item, comm);
}

static bool takes_cgroup(struct filter *filter, const struct item *item)
{
	const struct patterns *paths = &filter->selection->cgroups;
	const char *cgroup;

	if (!paths->count)
		return true;
	cgroup = item_cgroup(item);
	if (!cgroup) {
		filter->homeless++;
		return false;
	}
	if (cgroups_hold(paths, cgroup)) {
		filter->any_in_cgroups = true;
		return true;
	}
	if (!filter->any_in_cgroups && !filter->likely_cgroup.length)
		escape_text(&filter->likely_cgroup, cgroup, cgroups_guess(paths, cgroup));
	return false;
}

static bool takes_gap(const struct filter *filter, struct item *item)
{
	const struct source *source = recording_ring_sources(filter->recording, item->ring);

	if (takes_cpu(filter->selection, item->cpu) &&
	    window_meets(&filter->window, item->gap_from, item->gap_to))
		return true;

	/* Side-band records went with it, and whoever relies on those has to know. */
	item->is_unselected = true;
	for (; source && recording_is_adopted(item->event); source = source->next_in_ring)
		if (source->attr.comm || source->attr.mmap || source->attr.task)
			return true;
	return false;
}

bool filter_takes(struct filter *filter, struct item *item)
{
	if (item->kind == ITEM_PAUSE)
		return true;
	if (item->kind != ITEM_SAMPLE) {
		if (filter->selection->comms.count || filter->selection->wheres.count)
			comms_learn(&filter->comms, item);
		return item->kind == ITEM_SIDEBAND || takes_gap(filter, item);
	}
	if (!window_takes(&filter->window, item->sample.time) ||
	    !takes_kind(filter, item->sample.source->kind) ||
	    !takes_cpu(filter->selection, item->cpu) ||
	    !takes_pid(filter->selection, item->sample.pid, item->sample.tid) ||
	    !takes_comm(filter, item) || !takes_fields(filter, item) || !takes_cgroup(filter, item))
		return false;
	filter->any_selected = true;
	return true;
}

bool filter_is_past(const struct filter *filter, u64 time)
{
	return !window_meets(&filter->window, time, UINT64_MAX);
}

u64 filter_time_left(const struct filter *filter, u64 time)
{
	return (s64)time > filter->window.until ? 0 : filter->window.until - time + 1;
}

/* Whether a ring's newest samples may be left out, so that the tail reaches further back. */
static bool thins_rings(const struct selection *selection)
{
	return selection->until.base || selection->sources.count || selection->comms.count ||
	       selection->nr_pids || selection->wheres.count || selection->cgroups.count;
}

bool filter_locate(struct filter *filter, const struct recording *event, u32 ring,
		   struct persistent_position *start)
{
	const u64 count = thins_rings(filter->selection) ? 0 : filter->selection->tail;
	const u64 since = filter->window.since > 0 ? filter->window.since : 0;
	struct persistent_ring_info info;

	/* An adopted ring's earlier records name the tasks and maps of its later ones. */
	if ((!since && !count) || filter->selection->keeps_unselected ||
	    recording_is_adopted(event) ||
	    !recording_ring(event, ring, PERSISTENT_RING_STATS, &info))
		return false;
	if (!info.records || (info.first_time >= since && (!count || info.records <= count)))
		return false;
	/* The newest sample is always read: it dates the loss that follows it. */
	if (!event->ops->locate(event, ring, since < info.last_time ? since : info.last_time, count,
				start))
		return false;
	window_count_in(&filter->window, info.first_time);
	return true;
}

void filter_prepare(struct selection *selection, const struct recording *recordings, size_t count)
{
	sources_resolve(selection, recordings, count);
	where_check(selection, recordings, count);
	window_prepare(selection, recordings, count);
}

static struct filter *filter_new(const struct recording *recording,
				 const struct selection *selection)
{
	struct filter *filter = xcalloc(1, sizeof(*filter));

	filter->recording = recording;
	filter->selection = selection;
	filter->tail.wanted = selection->tail;
	filter->tail_from = UINT64_MAX;
	window_init(&filter->window, selection, recording);
	return filter;
}

static void meet_sources(struct filter *filter)
{
	choose_new_kinds(filter);
	comms_init(&filter->comms, filter->recording);
}

struct filter *filter_open(const struct recording *recording, const struct selection *selection)
{
	struct filter *filter = filter_new(recording, selection);

	meet_sources(filter);
	return filter;
}

static void filter_free(struct filter *filter)
{
	comms_free(&filter->comms);
	buf_free(&filter->likely_cgroup);
	tail_free(&filter->tail);
	for (u32 i = 0; i < filter->nr_kinds; i++)
		where_free(&filter->choices[i].where);
	free(filter->choices);
	free(filter);
}

static void note_nameless(const char *option, u64 count)
{
	if (count)
		note("%s left out %llu record%s whose task's name is not known", option, count,
		     plural(count));
}

static void note_doubts(struct filter *filter)
{
	window_note_doubt(&filter->window);
	note_nameless("--comm", filter->nameless);
	note_nameless("--where", filter->nameless_where);
	if (filter->homeless)
		note("--cgroup left out %llu record%s whose cgroup is not known", filter->homeless,
		     plural(filter->homeless));
	if (!filter->any_in_cgroups && filter->likely_cgroup.length)
		note("--cgroup takes a path from the root; did you mean '%s'?",
		     buf_string(&filter->likely_cgroup));
}

void filter_close(struct filter *filter)
{
	note_doubts(filter);
	filter_free(filter);
}

static struct item *next_selected(struct stream_filter *base, struct stream *stream)
{
	struct filter *filter = (struct filter *)base;
	struct item *item;

	while ((item = stream_next_unfiltered(stream))) {
		item->is_unselected = false;
		if (filter_takes(filter, item))
			return item;
		item->is_unselected = true;
		if (filter->selection->keeps_unselected)
			return item;
	}
	if (!filter->has_ended) {
		window_note(&filter->window, filter->any_selected);
		note_doubts(filter);
	}
	filter->has_ended = true;
	return NULL;
}

static struct item *next_of_tail(struct stream_filter *base, struct stream *stream)
{
	struct filter *filter = (struct filter *)base;
	struct tail *tail = &filter->tail;

	for (;;) {
		struct item *item = tail_take(tail);

		if (item && item->kind == ITEM_SAMPLE) {
			if (item->is_unselected && !filter->selection->keeps_unselected)
				continue;
			if (!item->is_unselected && item->sample.time < filter->tail_from)
				filter->tail_from = item->sample.time;
		}
		if (item || tail->is_complete)
			return item;
		item = next_selected(base, stream);
		if (item)
			tail_add(tail, item);
		else
			tail->is_complete = true;
	}
}

static void close_with_stream(struct stream_filter *base)
{
	filter_free((struct filter *)base);
}

static void skip_ahead(struct filter *filter, const struct recording *event)
{
	struct persistent_position start;

	for (u32 ring = 0; ring < event->info.nr_rings; ring++)
		if (filter_locate(filter, event, ring, &start))
			event->ops->seek(event, ring, &start);
}

/* In another order than filter_prepare(), as the stream loads the sources after its first read. */
struct stream *stream_open_selected(struct recording *recording, struct selection *selection)
{
	struct stream *stream;
	struct filter *filter;

	if (!selection->is_partial)
		return stream_open(recording);
	window_prepare(selection, recording, 1);
	filter = filter_new(recording, selection);
	for (u32 i = 0; i < recording_nr_events(recording); i++)
		skip_ahead(filter, recording_event(recording, i));
	stream = stream_open(recording);

	sources_resolve(selection, recording, 1);
	where_check(selection, recording, 1);
	meet_sources(filter);
	filter->base.next = selection->tail ? next_of_tail : next_selected;
	filter->base.close = close_with_stream;
	stream_set_filter(stream, &filter->base);
	return stream;
}

bool stream_selects_task(const struct stream *stream, int pid, int tid, const char *comm)
{
	const struct filter *filter = (const void *)stream_get_filter(stream);

	if (!filter)
		return true;
	if (!takes_pid(filter->selection, pid, tid))
		return false;
	return !filter->selection->comms.count ||
	       (comm && comm_matches(&filter->selection->comms, comm));
}

bool stream_selects_cgroup(const struct stream *stream, const char *cgroup)
{
	const struct filter *filter = (const void *)stream_get_filter(stream);

	if (!filter || !filter->selection->cgroups.count)
		return true;
	return cgroup && cgroups_hold(&filter->selection->cgroups, cgroup);
}

bool stream_selects_cpu(const struct stream *stream, int cpu)
{
	const struct filter *filter = (const void *)stream_get_filter(stream);

	return !filter || takes_cpu(filter->selection, cpu);
}

bool stream_selects_time(const struct stream *stream, u64 from, u64 to)
{
	const struct filter *filter = (const void *)stream_get_filter(stream);

	if (!filter)
		return true;
	return window_meets(&filter->window, from, to) &&
	       (!filter->selection->tail || to >= filter->tail_from);
}
