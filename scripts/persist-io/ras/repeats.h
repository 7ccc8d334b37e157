/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_RAS_REPEATS_H
#define PERSIST_IO_RAS_REPEATS_H

#include "ras/error.h"
#include "ras/events.h"

#define RAS_REPORTS 256

/* The latest memory errors, as each was first reported. A zeroed one is empty. */
struct ras_repeats {
	struct first_report {
		u32 source;	/* its place in a table in repeats.c */
		u32 seen_in;	/* a bit for each source that has had it */
		u64 time;
		u64 physical;
		u64 count;
		int tid;
		bool is_corrected;
	} reports[RAS_REPORTS];
	size_t next;
	char boot[40];		/* the id of the earlier boot that they are of, or empty */
};

/* Sets @error's repeats and repeated if another source has reported it. If not, it is remembered. */
void ras_mark_repeat(struct ras_repeats *repeats, struct ras_error *error,
		     const struct ras_event *from, const struct item *item);

#endif
