// SPDX-License-Identifier: GPL-2.0
/* Passes on the items of a stream that a selection asks for. */
#include <fnmatch.h>
#include <stdlib.h>

#include "base/escape.h"
#include "decode/comms.h"
#include "machine/cpulist.h"
#include "recording/format.h"
#include "select/window.h"

/* How many sources a message lists. */
#define MAX_LISTED 10

struct filter {
	struct stream_filter base;
	const struct recording *recording;
	struct selection selection;
	struct window window;
	bool *wanted;		/* by kind */
	struct comms comms;
	bool any_selected;
	u64 nameless;		/* samples that passed all but --comm, and have no name */

	/* Samples come in runs of one task. */
	char last_comm[COMM_SIZE];
	bool has_last_comm;
	bool last_comm_matches;
};

static bool matches(const char *pattern, const char *name)
{
	return !strcmp(pattern, name) || !fnmatch(pattern, name, 0);
}

/* The label of an adopted tracepoint need not be the name that show prints. */
static bool kind_matches(const struct recording *recording, const struct kind *kind,
			 const char *pattern)
{
	struct trace_format format;
	bool found = matches(pattern, kind->name);

	if (!found && recording_is_adopted(recording) && source_is_tracepoint(kind->first) &&
	    trace_format_load(&format, kind->first)) {
		char *name = xasprintf("%s:%s", format.system, format.name);

		found = matches(pattern, name);
		free(name);
		trace_format_free(&format);
	}
	return found;
}

static void __noreturn no_such_source(const struct recording *recording, const char *pattern)
{
	struct buf text = {};
	u32 listed = 0;

	text_string(&text, pattern);
	buf_str(&text, "'; it has");
	for (u32 i = 0; i < recording->nr_kinds && listed <= MAX_LISTED; i++) {
		if (recording->kinds[i]->hidden)
			continue;
		buf_str(&text, listed++ ? ", " : " ");
		text_string(&text, listed > MAX_LISTED ? "..." : recording->kinds[i]->name);
	}
	die("no source of '%s' matches '%s", recording->info.name, buf_string(&text));
}

static bool want_matching(struct filter *filter, const char *pattern)
{
	const struct recording *recording = filter->recording;
	bool found = false;

	for (u32 i = 0; i < recording->nr_kinds; i++) {
		if (recording->kinds[i]->hidden ||
		    !kind_matches(recording, recording->kinds[i], pattern))
			continue;
		filter->wanted[i] = true;
		found = true;
	}
	return found;
}

/* The commas in PMU/TERM,TERM/ part no sources. */
static size_t first_source_length(const char *list)
{
	size_t length = strcspn(list, ",/");
	const char *closing = list[length] == '/' && strncmp(list, "mem:", strlen("mem:")) ?
			      strchr(list + length + 1, '/') : NULL;

	return closing ? closing - list + strcspn(closing, ",") : strcspn(list, ",");
}

static void want_list(struct filter *filter, const char *list)
{
	if (want_matching(filter, list))
		return;
	do {
		size_t length = first_source_length(list);
		char *pattern = xasprintf("%.*s", (int)length, list);

		if (!want_matching(filter, pattern))
			no_such_source(filter->recording, pattern);
		free(pattern);
		list += length;
	} while (*list++);
}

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

static void choose_sources(struct filter *filter)
{
	const struct patterns *patterns = &filter->selection.sources;
	const struct recording *recording = filter->recording;

	filter->wanted = xcalloc(recording->nr_kinds, sizeof(*filter->wanted));
	memset(filter->wanted, !patterns->count, recording->nr_kinds);
	for (size_t i = 0; i < patterns->count; i++)
		want_list(filter, patterns->each[i]);
	for (u32 i = 0; i < recording->nr_sources; i++)
		if (recording->sources[i]->takes_samples &&
		    filter->wanted[recording->sources[i]->kind->index])
			check_source(&filter->selection, recording->sources[i]);
}

static bool takes_cpu(const struct selection *selection, int cpu)
{
	return !selection->cpus || cpu < 0 || (cpu < CPULIST_MAX && selection->cpus->has[cpu]);
}

static bool takes_pid(const struct selection *selection, const struct sample *sample)
{
	for (size_t i = 0; i < selection->nr_pids; i++)
		if (selection->pids[i] == sample->pid || selection->pids[i] == sample->tid)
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
		found = matches(patterns->each[i], comm) ||
			!strcmp(patterns->each[i], buf_string(&shown)) ||
			(may_be_cut && !strncmp(patterns->each[i], comm, COMM_SIZE - 1));
	buf_free(&shown);
	return found;
}

static bool takes_comm(struct filter *filter, const struct item *item)
{
	const char *comm;

	if (!filter->selection.comms.count)
		return true;
	comm = comms_find(&filter->comms, item);
	if (!comm) {
		filter->nameless++;
		return false;
	}
	if (!filter->has_last_comm || memcmp(comm, filter->last_comm, COMM_SIZE)) {
		memcpy(filter->last_comm, comm, COMM_SIZE);
		filter->has_last_comm = true;
		filter->last_comm_matches = comm_matches(&filter->selection.comms, comm);
	}
	return filter->last_comm_matches;
}

static bool takes_gap(const struct filter *filter, struct item *item)
{
	const struct source *source = recording_ring_sources(filter->recording, item->ring);

	if (takes_cpu(&filter->selection, item->cpu) &&
	    window_meets(&filter->window, item->gap_from, item->gap_to))
		return true;

	/* Side-band records went with it, and whoever relies on those has to know. */
	item->is_unselected = true;
	for (; source && recording_is_adopted(filter->recording); source = source->next_in_ring)
		if (source->attr.comm || source->attr.mmap || source->attr.task)
			return true;
	return false;
}

static bool takes(struct stream_filter *base, struct item *item)
{
	struct filter *filter = (struct filter *)base;

	if (item->kind != ITEM_SAMPLE) {
		if (filter->selection.comms.count)
			comms_learn(&filter->comms, item);
		return item->kind == ITEM_SIDEBAND || takes_gap(filter, item);
	}
	if (!window_takes(&filter->window, item->sample.time) ||
	    !filter->wanted[item->sample.source->kind->index] ||
	    !takes_cpu(&filter->selection, item->cpu) ||
	    !takes_pid(&filter->selection, &item->sample) || !takes_comm(filter, item))
		return false;
	filter->any_selected = true;
	return true;
}

static void finish(struct stream_filter *base, bool is_complete)
{
	struct filter *filter = (struct filter *)base;

	if (is_complete)
		window_note(&filter->window, filter->any_selected);
	if (is_complete && filter->nameless)
		note("--comm left out %llu record%s whose task's name is not known",
		     filter->nameless, plural(filter->nameless));
	comms_free(&filter->comms);
	free(filter->selection.sources.each);
	free(filter->selection.comms.each);
	free(filter->selection.cpus);
	free(filter->selection.pids);
	free(filter->wanted);
	free(filter);
}

struct stream *stream_open_selected(struct recording *recording, struct selection *selection)
{
	struct stream *stream = stream_open(recording);
	struct filter *filter;

	if (!selection->is_partial)
		return stream;
	filter = xcalloc(1, sizeof(*filter));
	filter->base = (struct stream_filter){ .takes = takes, .finish = finish };
	filter->recording = recording;
	filter->selection = *selection;
	choose_sources(filter);
	window_init(&filter->window, selection, recording);
	comms_init(&filter->comms, recording);
	stream_set_filter(stream, &filter->base);
	return stream;
}
