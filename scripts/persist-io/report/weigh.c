// SPDX-License-Identifier: GPL-2.0
/* Turns samples, or waits off the CPU, into stacks with a weight: for all forms that have stacks. */
#include "base/tidmap.h"
#include "recording/cgroup.h"
#include "report/waits.h"
#include "report/weigh.h"
#include "select/filter.h"

struct scales {
	struct report *report;
	void (*take)(void *context, const struct weighed *stack);
	void *context;
	struct waits *waits;
	struct tidmap strangers;
	bool has_stacks;
	bool has_chains;
};

/* A wait that is held back until its thread has run. */
struct stranger {
	int tid;
	bool is_held;
	struct interval wait;
};

/* @item may be NULL. */
static void give(struct scales *scales, struct weighed *stack, const struct item *item)
{
	scales->has_stacks = true;
	scales->has_chains |= item && item->sample.chain;
	if (item && (item->sample.chain || shows_ip(&item->sample)))
		stack->depth = symbols_stack(scales->report->symbols, item, &stack->frames);
	scales->take(scales->context, stack);
}

static void weigh_samples(struct scales *scales)
{
	const struct item *item;

	while ((item = report_next(scales->report))) {
		struct weighed stack;

		if (item->kind != ITEM_SAMPLE)
			continue;
		stack = (struct weighed){
			.event = item->event,
			.source = item->sample.source,
			.source_name = report_source_name(scales->report, item->sample.source),
			.comm = report_comm(item),
			.pid = item->sample.pid,
			.cgroup = item_cgroup(item),
			.weight = item->sample.period ?: 1,
		};
		give(scales, &stack, item);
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

static void weigh_wait(struct scales *scales, const struct interval *wait)
{
	struct weighed stack = {
		.event = wait->event,
		.source_name = wait->event->info.name,
		.comm = wait->comm,
		.pid = wait->pid,
		.cgroup = wait->cgroup,
		.state = state_of(wait),
	};

	if (!waits_selected(scales->waits, wait))
		return;
	stack.weight = time_in_window(scales->report->stream, wait);
	give(scales, &stack, wait->stack);
}

static void release(struct scales *scales, struct stranger *stranger)
{
	if (stranger->is_held)
		weigh_wait(scales, &stranger->wait);
	stranger->is_held = false;
}

static void add_interval(void *context, const struct interval *interval)
{
	struct scales *scales = context;
	struct stranger *stranger;

	/* A lone one may overlap the others, or a gap. */
	if (interval->is_lone || interval->tid <= 0)
		return;
	if (interval->kind == INTERVAL_RUNNING) {
		stranger = tidmap_get(&scales->strangers, interval->tid, sizeof(*stranger));
		stranger->wait.pid = interval->pid;
		stranger->wait.cgroup = interval->cgroup;
		release(scales, stranger);
	} else if (interval_is_of_stranger(interval) && !interval->stack) {
		stranger = tidmap_get(&scales->strangers, interval->tid, sizeof(*stranger));
		release(scales, stranger);
		stranger->wait = *interval;
		stranger->is_held = true;
	} else if (state_of(interval)) {
		weigh_wait(scales, interval);
	}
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

static void weigh_waits(struct scales *scales)
{
	const struct waits_client client = {
		.take = add_interval,
		.context = scales,
	};
	struct report *report = scales->report;
	struct blind_spots spots;

	scales->waits = waits_open(report, &client);
	require_switches(report, waits_roles(scales->waits)->flaws[TOPIC_SCHED]);
	while (report_next(report))
		;
	spots = waits_blind_spots(scales->waits);
	waits_end(scales->waits);
	for (size_t i = 0; i < scales->strangers.nr_slots; i++)
		release(scales, (struct stranger *)scales->strangers.slots + i);
	waits_close(scales->waits);
	tidmap_free(&scales->strangers);

	if (spots.unseen[TOPIC_SCHED] || spots.pauses || spots.broken_switches)
		note("waits during which records are missing, by loss or a pause, are left out");
	if (report->total.records && !scales->has_stacks)
		note("no thread both left its CPU and came back within the records");
}

void weigh_stacks(struct report *report, void (*take)(void *context, const struct weighed *stack),
		  void *context)
{
	struct scales scales = { .report = report, .take = take, .context = context };

	if (report->off_cpu)
		weigh_waits(&scales);
	else
		weigh_samples(&scales);
	if (scales.has_stacks && !scales.has_chains)
		note("the records of '%s' have no call chains; record with -g to get whole stacks",
		     recording_name(report->recording));
}
