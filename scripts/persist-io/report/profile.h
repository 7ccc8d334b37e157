/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_REPORT_PROFILE_H
#define PERSIST_IO_REPORT_PROFILE_H

#include "base/counts.h"
#include "report/report.h"

/* A source of one event, or the waits. Each has its own values, so that no two are added up. */
struct measure {
	const char *event;
	const char *source;
	bool is_clock;
	u64 stacks;
	u64 weight;
};

/* What a sample's labels say. Strings are places in the profile's @strings, and 0 if unknown. */
struct labels {
	u32 measure;
	int pid;
	u32 comm;
	u32 cgroup;
	u32 service;
};

/* Stacks in the shape of pprof's profile.proto. An id there is a count's index plus 1. */
struct profile {
	struct counts strings;		/* not escaped; the first is empty */
	struct counts mappings;		/* by file; the first has none, and stands for no file */
	struct counts functions;	/* the group is the mapping's index. Each has one location. */

	/*
	 * A tree. The group is the caller's index plus 1, and the id a function's index; or else
	 * 0, and a place in @labels. The value is the number of stacks that end there.
	 */
	struct counts nodes;
	u64 *weights;			/* of those stacks, by node */
	u32 nr_weights;

	struct labels *labels;
	u32 nr_labels;
	struct measure *measures;
	u32 nr_measures;
};

/* Reads all of the report's items. There is at least one measure, even if it has no stacks. */
void profile_read(struct profile *profile, struct report *report);
void profile_free(struct profile *profile);

static inline u32 profile_string(struct profile *profile, const char *text)
{
	return counts_get(&profile->strings, 0, 0, text)->index;
}

#endif
