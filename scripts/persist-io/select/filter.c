// SPDX-License-Identifier: GPL-2.0
/* Passes on the items of a stream that a selection asks for. */
#include <stdint.h>
#include <stdlib.h>

#include "base/escape.h"
#include "decode/comms.h"
#include "machine/cpulist.h"
#include "select/filter.h"
#include "select/sources.h"
#include "select/window.h"

struct filter {
	struct stream_filter base;
	const struct recording *recording;
	const struct selection *selection;
	struct window window;
	bool *wanted;		/* by kind */
	u32 nr_kinds;
	struct comms comms;
	bool any_selected;
	bool has_ended;
	u64 nameless;		/* samples that passed all but --comm, and have no name */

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

	filter->wanted = xextend(filter->wanted, &filter->nr_kinds, recording->nr_kinds,
				 sizeof(*filter->wanted));
	for (; i < recording->nr_kinds; i++) {
		const struct source *source = recording->kinds[i]->first;

		filter->wanted[i] = sources_want(filter->selection, recording->kinds[i]);
		for (; source && filter->wanted[i]; source = source->next_of_kind)
			if (source->takes_samples)
				check_source(filter->selection, source);
	}
}

static bool takes_kind(struct filter *filter, const struct kind *kind)
{
	if (kind->index >= filter->nr_kinds)
		choose_new_kinds(filter);
	return filter->wanted[kind->index];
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
		if (filter->selection->comms.count)
			comms_learn(&filter->comms, item);
		return item->kind == ITEM_SIDEBAND || takes_gap(filter, item);
	}
	if (!window_takes(&filter->window, item->sample.time) ||
	    !takes_kind(filter, item->sample.source->kind) ||
	    !takes_cpu(filter->selection, item->cpu) ||
	    !takes_pid(filter->selection, item->sample.pid, item->sample.tid) ||
	    !takes_comm(filter, item))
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

void filter_prepare(struct selection *selection, const struct recording *recordings, size_t count)
{
	sources_resolve(selection, recordings, count);
	window_prepare(selection, recordings, count);
}

struct filter *filter_open(const struct recording *recording, const struct selection *selection)
{
	struct filter *filter = xcalloc(1, sizeof(*filter));

	filter->recording = recording;
	filter->selection = selection;
	choose_new_kinds(filter);
	window_init(&filter->window, selection, recording);
	comms_init(&filter->comms, recording);
	return filter;
}

static void filter_free(struct filter *filter)
{
	comms_free(&filter->comms);
	free(filter->wanted);
	free(filter);
}

static void note_doubts(const struct filter *filter)
{
	window_note_doubt(&filter->window);
	if (filter->nameless)
		note("--comm left out %llu record%s whose task's name is not known",
		     filter->nameless, plural(filter->nameless));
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

static void close_with_stream(struct stream_filter *base)
{
	filter_free((struct filter *)base);
}

struct stream *stream_open_selected(struct recording *recording, struct selection *selection)
{
	struct stream *stream = stream_open(recording);
	struct filter *filter;

	if (!selection->is_partial)
		return stream;
	filter_prepare(selection, recording, 1);
	filter = filter_open(recording, selection);
	filter->base = (struct stream_filter){ .next = next_selected, .close = close_with_stream };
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

bool stream_selects_cpu(const struct stream *stream, int cpu)
{
	const struct filter *filter = (const void *)stream_get_filter(stream);

	return !filter || takes_cpu(filter->selection, cpu);
}

bool stream_selects_time(const struct stream *stream, u64 from, u64 to)
{
	const struct filter *filter = (const void *)stream_get_filter(stream);

	return !filter || window_meets(&filter->window, from, to);
}
