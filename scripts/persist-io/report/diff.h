/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_REPORT_DIFF_H
#define PERSIST_IO_REPORT_DIFF_H

#include "report/sides.h"

enum ranking { RANK_SERVICES, RANK_COMMS, RANK_SELF, RANK_TOTAL, NR_RANKINGS };

struct diff_row {
	const char *name;	/* not escaped; empty if unknown */
	bool kernel;
	double share[NR_SIDES];	/* in percent */
};

/* The largest change first, whichever way it goes. */
struct diff_rows {
	struct diff_row *each;
	u32 length;
};

struct diff_source {
	const struct compared *source;
	struct diff_rows rankings[NR_RANKINGS];
};

/* How the shares of services, processes and functions have changed. */
struct diff {
	struct sides sides;
	struct diff_source *sources;	/* those of both sides, by name */
	u32 nr_sources;
	struct counts things;
};

static inline double change_of(const struct diff_row *row)
{
	return row->share[SIDE_NEW] - row->share[SIDE_OLD];
}

/* Reads all the items of @report and of its @old. */
void diff_read(struct diff *diff, struct report *report);
void diff_free(struct diff *diff);

#endif
