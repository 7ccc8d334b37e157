// SPDX-License-Identifier: GPL-2.0
/* Reads the two recordings of --diff, and finds the sources that can be compared. */
#include <stdlib.h>

#include "base/escape.h"
#include "report/sides.h"

static const char *const side_names[NR_SIDES] = { "old", "new" };

struct reading {
	struct sides *sides;
	enum side side;
	void (*take)(void *context, enum side side, const struct compared *source,
		     const struct weighed *stack);
	void *context;
};

static void add_stack(void *context, const struct weighed *stack)
{
	struct reading *reading = context;
	struct sides *sides = reading->sides;
	const struct count *name =
		counts_get(&sides->names, 0, 0, stack->source ? stack->source_name : "off-cpu");
	struct compared *source;

	if (name->index == sides->nr_sources) {
		sides->sources = xextend(sides->sources, &sides->nr_sources, name->index + 1,
					 sizeof(*source));
		sides->sources[name->index].name = name->name;
		sides->sources[name->index].index = name->index;
	}
	source = &sides->sources[name->index];
	source->stacks[reading->side]++;
	source->weight[reading->side] += stack->weight;
	source->has_callers[reading->side] |= stack->depth > 1;
	reading->take(reading->context, reading->side, source, stack);
}

static void require_stacks(const struct sides *sides, enum side side)
{
	const struct report *report = sides->reports[side];

	for (u32 i = 0; i < sides->nr_sources; i++)
		if (sides->sources[i].weight[side])
			return;
	die("the %s side, '%s', has no %s to compare", side_names[side],
	    recording_name(report->recording), report->off_cpu ? "waits" : "records");
}

static void require_common_source(const struct sides *sides)
{
	struct buf name = {};
	bool has_any = false;

	for (u32 i = 0; i < sides->nr_sources; i++) {
		const struct compared *source = &sides->sources[i];

		has_any |= is_on_both_sides(source);
		if (is_on_both_sides(source))
			continue;
		name.length = 0;
		text_string(&name, source->name);
		note("%s is left out, since only the %s side has records of it", buf_string(&name),
		     side_names[source->weight[SIDE_OLD] ? SIDE_OLD : SIDE_NEW]);
	}
	buf_free(&name);
	if (!has_any)
		die("the two sides have no source in common");
}

void sides_read(struct sides *sides, struct report *report,
		void (*take)(void *context, enum side side, const struct compared *source,
			     const struct weighed *stack),
		void *context)
{
	/* The new side may be a live event, whose records do not wait. */
	static const enum side order[] = { SIDE_NEW, SIDE_OLD };
	struct reading reading = { .sides = sides, .take = take, .context = context };

	*sides = (struct sides){ .reports = { report->old, report } };
	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		reading.side = order[i];
		weigh_stacks(sides->reports[reading.side], add_stack, &reading);
		require_stacks(sides, reading.side);
	}
	require_common_source(sides);
}

void sides_free(struct sides *sides)
{
	free(sides->sources);
	counts_free(&sides->names);
}

void sides_describe(struct buf *out, struct report *report, enum side side)
{
	if (side == SIDE_OLD)
		report = report->old;
	buf_printf(out, "%s: ", side_names[side]);
	report_add_heading(out, report);
	buf_str(out, "; ");
	gap_describe(out, &report->total.gap, -1);
}

void sides_note(struct report *report)
{
	struct buf words = {};

	for (enum side side = 0; side < NR_SIDES; side++) {
		words.length = 0;
		sides_describe(&words, report, side);
		note("%s", buf_string(&words));
	}
	buf_free(&words);
}

const char *sides_measure(const struct report *report)
{
	return report->off_cpu ? "each side's time off the CPU, so their lengths do not matter" :
				 "each side's events, so their lengths and rates do not matter";
}
