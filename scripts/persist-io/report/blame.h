/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_REPORT_BLAME_H
#define PERSIST_IO_REPORT_BLAME_H

#include "report/holders.h"
#include "report/waits.h"

/* Why a thread waited for a CPU. */
enum verdict {
	VERDICT_UNKNOWN,	/* the records cover less than half of the wait */
	VERDICT_THREAD,		/* others had the CPU, and that alone explains it */
	VERDICT_SHARED,		/* others had it, but a throttle would look the same */
	VERDICT_IRQ,
	VERDICT_SOFTIRQ,
	VERDICT_IDLE,
	VERDICT_THROTTLED,
	NR_VERDICTS
};

#define MAX_SHARES 5

struct blame {
	enum verdict verdict;
	struct share shares[MAX_SHARES];	/* the largest first */
	u32 nr_shares;
	u64 others;		/* the time of all smaller ones */
	u64 unknown;
	bool may_have_moved;	/* the shares are of its last CPU, and it may have been on others */
	bool near_throttle;	/* some cgroup was throttled during the wait, or just before */

	/* The thread that gave it the CPU in the end; -1 if unknown, 0 if the CPU was idle. */
	int previous;
	char previous_comm[COMM_SIZE];
};

/* For an INTERVAL_RUNNABLE, while the model gives it. */
void blame_find(struct blame *blame, const struct waits *waits, const struct interval *wait);

static inline bool prio_is_realtime(int prio)
{
	return prio < 100;
}

#endif
