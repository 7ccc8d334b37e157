// SPDX-License-Identifier: GPL-2.0
/*
 * Merges call chains into a tree. While it grows, a node is a count whose id is
 * its kind, and whose group is its caller's index plus 1; or 0, for a source.
 */
#include <stdlib.h>

#include "report/stacks.h"

static struct count *enter(struct stacks *stacks, const struct count *caller, enum node_kind kind,
			   const char *name)
{
	struct count *count = counts_get(&stacks->counts, caller ? caller->index + 1 : 0, kind, name);

	count->value++;
	return count;
}

static void add_sample(struct stacks *stacks, struct report *report, const struct item *item,
		       struct buf *name)
{
	const struct sample *sample = &item->sample;
	const char *comm = report_comm(item);
	const struct frame *frames;
	struct count *at;
	size_t depth;

	at = enter(stacks, NULL, NODE_SOURCE, report_source_name(report, sample->source));
	at = enter(stacks, at, NODE_THREAD, *comm ? comm : "[unknown]");
	if (!sample->chain && !shows_ip(sample))
		return;
	depth = symbols_stack(report->symbols, item, &frames);
	while (depth--) {
		const struct frame *frame = &frames[depth];
		enum node_kind kind = frame->kernel ? NODE_KERNEL : NODE_USER;

		name->length = 0;
		report_add_frame(name, frame);
		/* Without frame pointers, a chain may have a hundred frames of noise. */
		if (frame->symbol || at->id != (int)kind || strcmp(at->name, buf_string(name)))
			at = enter(stacks, at, kind, buf_string(name));
	}
}

/* @starts has, for each group, where it begins among the sorted counts. Returns its samples. */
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
			.total = count->value,
		};
		node->self = node->total - add_callees(stacks, starts, count->index + 1, depth + 1);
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
	const struct item *item;
	bool has_chains = false;
	struct buf name = {};

	*stacks = (struct stacks){};
	while ((item = report_next(report))) {
		if (item->kind != ITEM_SAMPLE)
			continue;
		add_sample(stacks, report, item, &name);
		has_chains |= !!item->sample.chain;
	}
	buf_free(&name);
	flatten(stacks);
	if (report->total.records && !has_chains)
		note("the records of '%s' have no call chains; record with -g to get whole stacks",
		     recording_name(report->recording));
}

void stacks_free(struct stacks *stacks)
{
	free(stacks->nodes);
	counts_free(&stacks->counts);
}
