// SPDX-License-Identifier: GPL-2.0
/*
 * Merges call chains into a tree. While it grows, a node is a count whose id is
 * its kind, and whose group is its caller's index plus 1; or 0, for a source.
 * Its value is that of the stacks that end in it: samples, or nanoseconds.
 */
#include <stdlib.h>

#include "report/sides.h"
#include "report/stacks.h"

struct builder {
	struct stacks *stacks;
	struct report *report;
	struct buf name;
	size_t *starts;		/* for each group, where it begins among the sorted counts */
	bool knows_cgroups[NR_SIDES];

	/* With --diff, the weights are here and not in the counts. */
	struct sides sides;
	struct pairs pairs;
	u64 fineness;

	/* Of the source that is being flattened. */
	const struct compared *source;
	u64 whole;
	u64 passed[NR_SIDES];	/* the weight of its nodes so far */
};

static struct count *enter(struct stacks *stacks, const struct count *caller, enum node_kind kind,
			   const char *name)
{
	return counts_get(&stacks->counts, caller ? caller->index + 1 : 0, kind, name);
}

static struct count *enter_stack(struct builder *builder, const char *source,
				 const struct weighed *stack)
{
	struct stacks *stacks = builder->stacks;
	struct report *report = builder->report;
	struct count *at = enter(stacks, NULL, NODE_SOURCE, source);

	if (report->by_service)
		at = enter(stacks, at, NODE_SERVICE,
			   or_unknown(service_of(&report->services, stack->cgroup)));
	at = enter(stacks, at, NODE_THREAD, or_unknown(stack->comm));
	for (size_t i = stack->depth; i--;) {
		const struct frame *frame = &stack->frames[i];
		const enum node_kind kind = frame->kernel ? NODE_KERNEL : NODE_USER;
		const char *name = frame_name(frame, &builder->name);

		/* Without frame pointers, a chain may have a hundred frames of noise. */
		if (frame->symbol || at->id != (int)kind || strcmp(at->name, name))
			at = enter(stacks, at, kind, name);
	}
	return stack->state ? enter(stacks, at, NODE_STATE, stack->state) : at;
}

static void add_stack(void *context, const struct weighed *stack)
{
	struct builder *builder = context;

	builder->knows_cgroups[SIDE_NEW] |= !!stack->cgroup;
	enter_stack(builder, stack->source_name, stack)->value += stack->state ? stack->weight : 1;
}

static void add_to_side(void *context, enum side side, const struct compared *source,
			const struct weighed *stack)
{
	struct builder *builder = context;

	builder->knows_cgroups[side] |= !!stack->cgroup;
	pair_of(&builder->pairs, enter_stack(builder, source->name, stack))[side] += stack->weight;
}

static u64 microseconds(u64 nanoseconds)
{
	return (nanoseconds + 500) / 1000;
}

/* Scales the smaller side up, since stacks of the larger would round down to nothing. */
static void begin_source(struct builder *builder, const struct count *count)
{
	const struct compared *source =
		&builder->sides.sources[counts_get(&builder->sides.names, 0, 0, count->name)->index];

	builder->source = source;
	builder->whole = 0;
	for (enum side side = 0; side < NR_SIDES; side++) {
		const u64 size = builder->stacks->is_time ? microseconds(source->weight[side]) :
							    source->stacks[side] * builder->fineness;

		builder->passed[side] = 0;
		if (is_on_both_sides(source) && builder->whole < size)
			builder->whole = size;
	}
}

static u64 scaled_so_far(const struct builder *builder, enum side side)
{
	const u64 all = builder->source->weight[side];

	return ((__uint128_t)builder->passed[side] * builder->whole + all / 2) / all;
}

/* It is the running sum that is rounded, so that no caller's total is off by more than 1. */
static u64 scale(struct builder *builder, const struct count *count, enum side side)
{
	const u64 weight = pair_of(&builder->pairs, count)[side];
	u64 before;

	if (!weight || !builder->whole)
		return 0;
	before = scaled_so_far(builder, side);
	builder->passed[side] += weight;
	return scaled_so_far(builder, side) - before;
}

static void weigh_node(struct builder *builder, struct node *node, const struct count *count)
{
	if (!builder->stacks->is_diff) {
		node->self = builder->stacks->is_time ? microseconds(count->value) : count->value;
	} else if (node->kind == NODE_SOURCE) {
		begin_source(builder, count);
	} else {
		node->old_self = scale(builder, count, SIDE_OLD);
		node->self = scale(builder, count, SIDE_NEW);
	}
	node->total = node->self;
	node->old_total = node->old_self;
}

static void add_callees(struct builder *builder, struct node *caller, u32 group)
{
	struct stacks *stacks = builder->stacks;

	for (size_t i = builder->starts[group]; i < builder->starts[group + 1]; i++) {
		const struct count *count = stacks->counts.all[i];
		struct node *node = &stacks->nodes[stacks->length++];

		*node = (struct node){
			.name = count->name,
			.kind = count->id,
			.depth = caller->depth + 1,
		};
		weigh_node(builder, node, count);
		add_callees(builder, node, count->index + 1);
		caller->total += node->total;
		caller->old_total += node->old_total;
	}
}

static void flatten(struct builder *builder)
{
	struct stacks *stacks = builder->stacks;
	struct counts *counts = &stacks->counts;
	size_t *starts = xcalloc(counts->length + 2, sizeof(*starts));
	struct node *root;

	counts_sort_by_name(counts);
	for (size_t i = 0; i < counts->length; i++)
		starts[counts->all[i]->group + 1]++;
	for (size_t i = 0; i <= counts->length; i++)
		starts[i + 1] += starts[i];
	builder->starts = starts;

	stacks->nodes = xcalloc(counts->length + 1, sizeof(*stacks->nodes));
	root = &stacks->nodes[stacks->length++];
	root->kind = NODE_SOURCE;
	root->name = starts[1] == 1 ? counts->all[0]->name : "all";
	if (starts[1] == 1)
		weigh_node(builder, root, counts->all[0]);
	add_callees(builder, root, starts[1] == 1 ? counts->all[0]->index + 1 : 0);
	free(starts);
}

static void note_no_services(const struct report *report, bool knows_cgroups)
{
	if (report && !knows_cgroups)
		note("the records of '%s' do not tell their cgroups, so no service is known",
		     recording_name(report->recording));
}

void stacks_read(struct stacks *stacks, struct report *report, u64 fineness)
{
	struct builder builder = { .stacks = stacks, .report = report, .fineness = fineness };

	*stacks = (struct stacks){ .is_time = report->off_cpu, .is_diff = report->old };
	if (stacks->is_diff)
		sides_read(&builder.sides, report, add_to_side, &builder);
	else
		weigh_stacks(report, add_stack, &builder);
	if (report->by_service && stacks->counts.length) {
		note_no_services(report->old, builder.knows_cgroups[SIDE_OLD]);
		note_no_services(report, builder.knows_cgroups[SIDE_NEW]);
	}
	flatten(&builder);

	buf_free(&builder.name);
	free(builder.pairs.each);
	sides_free(&builder.sides);
}

void stacks_free(struct stacks *stacks)
{
	free(stacks->nodes);
	counts_free(&stacks->counts);
}
