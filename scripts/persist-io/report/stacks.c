// SPDX-License-Identifier: GPL-2.0
/*
 * Merges call chains into a tree. While it grows, a node is a count whose id is
 * its kind, and whose group is its caller's index plus 1; or 0, for a source.
 * Its value is that of the stacks that end in it: samples, or nanoseconds.
 */
#include <stdlib.h>

#include "report/stacks.h"
#include "report/waits.h"
#include "select/filter.h"

struct builder {
	struct stacks *stacks;
	struct report *report;
	struct waits *waits;
	struct buf name;
	bool has_chains;
};

static struct count *enter(struct stacks *stacks, const struct count *caller, enum node_kind kind,
			   const char *name)
{
	return counts_get(&stacks->counts, caller ? caller->index + 1 : 0, kind, name);
}

static struct count *enter_thread(struct stacks *stacks, const char *source, const char *comm)
{
	return enter(stacks, enter(stacks, NULL, NODE_SOURCE, source), NODE_THREAD,
		     *comm ? comm : "[unknown]");
}

static struct count *enter_frames(struct builder *builder, struct count *at,
				  const struct item *item)
{
	struct buf *name = &builder->name;
	const struct frame *frames;
	size_t depth;

	builder->has_chains |= !!item->sample.chain;
	if (!item->sample.chain && !shows_ip(&item->sample))
		return at;
	depth = symbols_stack(builder->report->symbols, item, &frames);
	while (depth--) {
		const struct frame *frame = &frames[depth];
		enum node_kind kind = frame->kernel ? NODE_KERNEL : NODE_USER;

		name->length = 0;
		report_add_frame(name, frame);
		/* Without frame pointers, a chain may have a hundred frames of noise. */
		if (frame->symbol || at->id != (int)kind || strcmp(at->name, buf_string(name)))
			at = enter(builder->stacks, at, kind, buf_string(name));
	}
	return at;
}

static void count_samples(struct builder *builder)
{
	struct report *report = builder->report;
	const struct item *item;

	while ((item = report_next(report))) {
		struct count *at;

		if (item->kind != ITEM_SAMPLE)
			continue;
		at = enter_thread(builder->stacks, report_source_name(report, item->sample.source),
				  report_comm(item));
		enter_frames(builder, at, item)->value++;
	}
}

/* NULL if it is no time off the CPU. */
static const char *state_of(const struct interval *interval)
{
	switch (interval->kind) {
	case INTERVAL_RUNNABLE:
		return "[runnable]";
	case INTERVAL_SLEEPING:
		return "[sleeping]";
	case INTERVAL_BLOCKED:
		return "[blocked]";
	default:
		return NULL;
	}
}

/* The moment nearest to @outside that is selected. Some of the way to @other must be. */
static u64 edge_of_window(const struct stream *stream, u64 outside, u64 other)
{
	const bool is_start = outside < other;

	if (stream_selects_time(stream, outside, outside))
		return outside;
	for (;;) {
		const u64 middle = outside + (s64)(other - outside) / 2;

		if (middle == outside)
			return other;
		if (stream_selects_time(stream, is_start ? outside : middle,
					is_start ? middle : outside))
			other = middle;
		else
			outside = middle;
	}
}

/* Or else an hour's sleep that ends in a selected second would hide all that happened in it. */
static u64 time_in_window(const struct stream *stream, const struct interval *interval)
{
	return edge_of_window(stream, interval->to, interval->from) -
	       edge_of_window(stream, interval->from, interval->to);
}

static void add_interval(void *context, const struct interval *interval)
{
	struct builder *builder = context;
	const char *state = state_of(interval);
	struct count *at;

	/* A lone one may overlap the others, or a gap. */
	if (!state || interval->is_lone || !waits_selected(builder->waits, interval))
		return;
	at = enter_thread(builder->stacks, interval->event->info.name, interval->comm);
	if (interval->stack)
		at = enter_frames(builder, at, interval->stack);
	at = enter(builder->stacks, at, NODE_STATE, state);
	at->value += time_in_window(builder->report->stream, interval);
}

static void require_switches(const struct report *report, u32 flaws)
{
	const char *name = recording_name(report->recording);
	const char *why = "are only those of some tasks";

	if (!flaws)
		return;
	if (flaws & FLAW_ABSENT)
		die("'%s' has no sched:sched_switch, which --off-cpu needs; record with -e @sched -g",
		    name);
	if (flaws & FLAW_SAMPLED)
		why = "are only one in many";
	else if (flaws & FLAW_FILTERED)
		why = "are filtered";
	else if (flaws & FLAW_SOME_CPUS)
		why = "are only those of some CPUs";
	die("the task switches of '%s' %s, and --off-cpu needs all; record with just -e @sched -g",
	    name, why);
}

static void count_time_off_cpu(struct builder *builder)
{
	const struct waits_client client = {
		.take = add_interval,
		.context = builder,
	};
	struct report *report = builder->report;
	struct blind_spots spots;

	builder->waits = waits_open(report, &client);
	require_switches(report, waits_roles(builder->waits)->flaws[TOPIC_SCHED]);
	while (report_next(report))
		;
	spots = waits_blind_spots(builder->waits);
	waits_close(builder->waits);
	if (spots.unseen[TOPIC_SCHED] || spots.pauses || spots.broken_switches)
		note("waits during which records are missing, by loss or a pause, are left out");
	if (report->total.records && !builder->stacks->counts.length)
		note("no thread both left its CPU and came back within the records");
}

/* @starts has, for each group, where it begins among the sorted counts. Returns its total. */
static u64 add_callees(struct stacks *stacks, const size_t *starts, u32 group, u32 depth)
{
	u64 sum = 0;

	for (size_t i = starts[group]; i < starts[group + 1]; i++) {
		const struct count *count = stacks->counts.all[i];
		struct node *node = &stacks->nodes[stacks->length++];

		*node = (struct node){
			.name = count->name,
			.kind = count->id,
			.depth = depth,
			.self = stacks->is_time ? (count->value + 500) / 1000 : count->value,
		};
		node->total = node->self + add_callees(stacks, starts, count->index + 1, depth + 1);
		sum += node->total;
	}
	return sum;
}

static void flatten(struct stacks *stacks)
{
	struct counts *counts = &stacks->counts;
	size_t *starts = xcalloc(counts->length + 2, sizeof(*starts));
	struct node *root;
	u32 group;

	counts_sort_by_name(counts);
	for (size_t i = 0; i < counts->length; i++)
		starts[counts->all[i]->group + 1]++;
	for (size_t i = 0; i <= counts->length; i++)
		starts[i + 1] += starts[i];

	stacks->nodes = xcalloc(counts->length + 1, sizeof(*stacks->nodes));
	root = &stacks->nodes[stacks->length++];
	root->kind = NODE_SOURCE;
	root->name = starts[1] == 1 ? counts->all[0]->name : "all";
	group = starts[1] == 1 ? counts->all[0]->index + 1 : 0;
	root->total = add_callees(stacks, starts, group, 1);
	free(starts);
}

void stacks_read(struct stacks *stacks, struct report *report)
{
	struct builder builder = { .stacks = stacks, .report = report };

	*stacks = (struct stacks){ .is_time = report->off_cpu };
	if (report->off_cpu)
		count_time_off_cpu(&builder);
	else
		count_samples(&builder);
	buf_free(&builder.name);
	flatten(stacks);
	if (stacks->counts.length && !builder.has_chains)
		note("the records of '%s' have no call chains; record with -g to get whole stacks",
		     recording_name(report->recording));
}

void stacks_free(struct stacks *stacks)
{
	free(stacks->nodes);
	counts_free(&stacks->counts);
}
