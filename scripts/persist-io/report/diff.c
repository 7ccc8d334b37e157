// SPDX-License-Identifier: GPL-2.0
/*
 * Ranks the changes between two recordings. A thing is a count whose group is its source and
 * ranking, and whose id says whether it is the kernel's. Processes go by name, and functions
 * without their files: pids and paths differ between two days, or two versions.
 */
#include <math.h>
#include <stdlib.h>

#include "report/diff.h"

struct tally {
	struct diff *diff;
	struct pairs pairs;
	struct buf name;

	/* The stack in hand. A count's value is the number of the last that it was in. */
	u64 number;
	enum side side;
	u32 first_group;
	u64 weight;
};

/* Once for a stack, however deep a function recurses. */
static void add(struct tally *tally, enum ranking ranking, bool kernel, const char *name)
{
	struct count *thing =
		counts_get(&tally->diff->things, tally->first_group + ranking, kernel, name);

	if (thing->value != tally->number)
		pair_of(&tally->pairs, thing)[tally->side] += tally->weight;
	thing->value = tally->number;
}

static void add_stack(void *context, enum side side, const struct compared *source,
		      const struct weighed *stack)
{
	struct tally *tally = context;
	struct report *report = tally->diff->sides.reports[side];

	tally->number++;
	tally->side = side;
	tally->first_group = source->index * NR_RANKINGS;
	tally->weight = stack->weight;
	add(tally, RANK_SERVICES, false, service_of(&report->services, stack->cgroup));
	add(tally, RANK_COMMS, false, stack->comm);
	if (stack->state)
		add(tally, RANK_SELF, false, stack->state);
	for (size_t i = 0; i < stack->depth; i++) {
		const struct frame *frame = &stack->frames[i];
		const char *name = frame_name(frame, &tally->name);

		if (!i && !stack->state)
			add(tally, RANK_SELF, frame->kernel, name);
		add(tally, RANK_TOTAL, frame->kernel, name);
		/* Its callers tell only which CPU was idle, and would fill the table. */
		if (frame->kernel && !strcmp(name, "do_idle"))
			break;
	}
}

static int by_change(const void *first, const void *second)
{
	const struct diff_row *a = first, *b = second;

	if (fabs(change_of(a)) != fabs(change_of(b)))
		return fabs(change_of(a)) > fabs(change_of(b)) ? -1 : 1;
	return strcmp(a->name, b->name) ?: a->kernel - b->kernel;
}

static void rank(struct diff_rows *rows, const struct compared *source, struct count **things,
		 struct pairs *pairs)
{
	rows->each = xcalloc(rows->length, sizeof(*rows->each));
	for (u32 i = 0; i < rows->length; i++) {
		struct diff_row *row = &rows->each[i];

		row->name = things[i]->name;
		row->kernel = things[i]->id;
		for (enum side side = 0; side < NR_SIDES; side++)
			row->share[side] = (double)pair_of(pairs, things[i])[side] / source->weight[side] * 100;
	}
	qsort(rows->each, rows->length, sizeof(*rows->each), by_change);
}

/* To the side that has no cgroups, every service would seem to be new or gone. */
static void check_services(struct diff_rows *rows)
{
	bool knows[NR_SIDES] = {};

	for (u32 i = 0; i < rows->length; i++)
		for (enum side side = 0; side < NR_SIDES; side++)
			knows[side] |= *rows->each[i].name && rows->each[i].share[side];
	if (knows[SIDE_OLD] != knows[SIDE_NEW])
		note("services are left out, since only one side's records tell their cgroups");
	if (!knows[SIDE_OLD] || !knows[SIDE_NEW])
		rows->length = 0;
}

/* Without call chains, a function's total is only its own share. */
static void check_callers(struct diff_source *ranked)
{
	const bool *has = ranked->source->has_callers;

	if (!has[SIDE_OLD] || !has[SIDE_NEW])
		ranked->rankings[RANK_TOTAL].length = 0;
}

static int by_name(const void *first, const void *second)
{
	const struct diff_source *a = first, *b = second;

	return strcmp(a->source->name, b->source->name);
}

static void rank_all(struct diff *diff, struct pairs *pairs)
{
	struct counts *things = &diff->things;
	size_t next = 0;

	counts_sort_by_name(things);
	diff->sources = xcalloc(diff->sides.nr_sources, sizeof(*diff->sources));
	for (u32 i = 0; i < diff->sides.nr_sources; i++) {
		struct diff_source ranked = { .source = &diff->sides.sources[i] };

		for (enum ranking ranking = 0; ranking < NR_RANKINGS; ranking++) {
			const size_t first = next;

			while (next < things->length && things->all[next]->group == i * NR_RANKINGS + ranking)
				next++;
			ranked.rankings[ranking].length = next - first;
			if (next > first && is_on_both_sides(ranked.source))
				rank(&ranked.rankings[ranking], ranked.source, things->all + first, pairs);
		}
		if (!is_on_both_sides(ranked.source))
			continue;
		check_services(&ranked.rankings[RANK_SERVICES]);
		check_callers(&ranked);
		diff->sources[diff->nr_sources++] = ranked;
	}
	qsort(diff->sources, diff->nr_sources, sizeof(*diff->sources), by_name);
}

void diff_read(struct diff *diff, struct report *report)
{
	struct tally tally = { .diff = diff };

	*diff = (struct diff){};
	sides_read(&diff->sides, report, add_stack, &tally);
	rank_all(diff, &tally.pairs);
	free(tally.pairs.each);
	buf_free(&tally.name);
}

void diff_free(struct diff *diff)
{
	for (u32 i = 0; i < diff->nr_sources; i++)
		for (enum ranking ranking = 0; ranking < NR_RANKINGS; ranking++)
			free(diff->sources[i].rankings[ranking].each);
	free(diff->sources);
	counts_free(&diff->things);
	sides_free(&diff->sides);
}
