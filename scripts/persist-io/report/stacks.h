/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_REPORT_STACKS_H
#define PERSIST_IO_REPORT_STACKS_H

#include "base/counts.h"
#include "report/report.h"

enum node_kind {
	NODE_SOURCE,
	NODE_THREAD,
	NODE_USER,
	NODE_KERNEL,
	NODE_STATE,	/* the last of a stack off the CPU */
	NODE_SERVICE,	/* before the thread, with --by-service */
};

/* A frame, as reached through one chain of callers. */
struct node {
	const char *name;	/* not escaped, and never empty */
	enum node_kind kind;
	u32 depth;		/* 0 for the root */
	u64 total;		/* samples or microseconds, in it or its callees */
	u64 self;
	u64 old_total;		/* with --diff */
	u64 old_self;
};

/* All stacks, merged into a tree. Sources are a level of it only if several have samples. */
struct stacks {
	struct node *nodes;	/* the root first; each before its callees, which are by name */
	size_t length;
	bool is_time;		/* off the CPU; then the sources are events */
	bool is_diff;		/* each source has the same total on both sides */
	struct counts counts;
};

/* Reads all of the report's items. With --diff, a sample of the larger side counts as @fineness. */
void stacks_read(struct stacks *stacks, struct report *report, u64 fineness);
void stacks_free(struct stacks *stacks);

#endif
