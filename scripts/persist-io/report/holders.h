/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_REPORT_HOLDERS_H
#define PERSIST_IO_REPORT_HOLDERS_H

#include "base/buf.h"

enum holder_kind {
	HOLDER_UNKNOWN,
	HOLDER_IDLE,
	HOLDER_THREAD,
	HOLDER_IRQ,
	HOLDER_SOFTIRQ,
};

/* What a CPU is busy with. */
struct cpu_holder {
	u16 kind;		/* an enum holder_kind */
	short prio;		/* of a thread */
	int id;			/* a tid, or an interrupt's number */
	char name[COMM_SIZE];	/* padded with NULs */
};

/* The latest holders of one CPU, in bounded memory. Start with { limit }, a power of two. */
struct holders {
	u32 limit;
	u32 room;
	u64 count;
	struct spell *spells;
};

/* @holder has the CPU from @time until the next call's. */
void holders_add(struct holders *holders, u64 time, const struct cpu_holder *holder);

/* The present holder turns out to be this one, as a thread's name does after exec(). */
void holders_amend(struct holders *holders, const struct cpu_holder *holder);

/* Nothing is known from @time on. */
void holders_forget(struct holders *holders, u64 time);
void holders_free(struct holders *holders);

struct share {
	struct cpu_holder holder;
	int cpu;
	u64 time;
};

/* Adds a struct share to @shares for each known spell between the two times. */
void holders_between(const struct holders *holders, int cpu, u64 from, u64 to, struct buf *shares);

/* Joins the shares of each holder, puts the largest first, and returns how many there are. */
size_t shares_sum(struct buf *shares);

#endif
