/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_REPORT_SIDES_H
#define PERSIST_IO_REPORT_SIDES_H

#include "base/counts.h"
#include "report/weigh.h"

enum side { SIDE_OLD, SIDE_NEW, NR_SIDES };

/* A source, as both sides name it. All waits off the CPU are of one. */
struct compared {
	const char *name;
	u32 index;
	u64 stacks[NR_SIDES];	/* samples, or waits */
	u64 weight[NR_SIDES];
	bool has_callers[NR_SIDES];
};

/*
 * The two recordings of --diff. What is compared is the share that a thing has of its source's
 * weight, on each side. That depends neither on a recording's length nor on its rate.
 */
struct sides {
	struct report *reports[NR_SIDES];
	struct compared *sources;
	u32 nr_sources;
	struct counts names;	/* a count's index is the place in @sources */
};

/* Weights on each side, for the counts of one struct counts. A zeroed one is empty. */
struct pairs {
	u64 (*each)[NR_SIDES];
	u32 length;
};

/* Valid until the next call. */
static inline u64 *pair_of(struct pairs *pairs, const struct count *count)
{
	if (count->index >= pairs->length)
		pairs->each = xextend(pairs->each, &pairs->length, 2 * count->index + 1,
				      sizeof(*pairs->each));
	return pairs->each[count->index];
}

static inline bool is_on_both_sides(const struct compared *source)
{
	return source->weight[SIDE_OLD] && source->weight[SIDE_NEW];
}

/* Reads all the items of @report and of its @old. Exits if they have no source in common. */
void sides_read(struct sides *sides, struct report *report,
		void (*take)(void *context, enum side side, const struct compared *source,
			     const struct weighed *stack),
		void *context);
void sides_free(struct sides *sides);

/* A line without its end, escaped: which recording that side is, its span and its loss. */
void sides_describe(struct buf *out, struct report *report, enum side side);

/* Both of those lines, on stderr. */
void sides_note(struct report *report);

/* In words, what the shares are shares of. */
const char *sides_measure(const struct report *report);

#endif
