/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SELECT_SELECTION_H
#define PERSIST_IO_SELECT_SELECTION_H

#include "base/moment.h"
#include "recording/recording.h"

struct patterns {
	char **each;
	size_t count;
};

/* It takes a copy. */
void patterns_add(struct patterns *patterns, const char *pattern);
void patterns_free(struct patterns *patterns);
bool pattern_matches(const char *pattern, const char *name);

/* Which samples the user asked for. A zeroed one takes them all. */
struct selection {
	bool is_partial;	/* there was an option */
	bool keeps_unselected;	/* for the reader to set; see select/filter.h */
	bool is_of_diff;	/* its times are those of --diff-since and --diff-until */
	s64 last;
	bool ends_at_newest;	/* nothing records, so @last counts back from @newest */
	u64 newest;		/* on CLOCK_BOOTTIME */
	struct moment since;
	struct moment until;
	struct patterns sources;
	struct patterns comms;
	struct patterns cgroups;	/* paths, and no globs */
	struct patterns wheres;	/* expressions, all of which must hold */
	u64 tail;		/* only so many of the last, unless it is 0 */
	struct cpulist *cpus;
	int *pids;
	size_t nr_pids;
};

/* @option is the long name, without its dashes. Exits if @value is bad. */
void selection_add(struct selection *selection, const char *option, const char *value);

/* Adds to @to all that @from says but for its times and its tail. Neither may have been used. */
void selection_share(struct selection *to, const struct selection *from);
void selection_free(struct selection *selection);

#endif
