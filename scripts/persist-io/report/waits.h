/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_REPORT_WAITS_H
#define PERSIST_IO_REPORT_WAITS_H

#include "report/roles.h"

/*
 * Turns records into intervals: what each thread did, its system calls, and block requests.
 * An interval is given when it ends, and only if no record of it can be missing. So there
 * is none across a gap or a pause, nor while any CPU's ring has lost what it had of that time.
 */
struct waits;

enum interval_kind {
	INTERVAL_RUNNING,	/* of the idle tasks too, whose tid is 0 */
	INTERVAL_RUNNABLE,
	INTERVAL_SLEEPING,	/* also stopped, or an idle kernel thread */
	INTERVAL_BLOCKED,	/* state D */
	INTERVAL_SYSCALL,
	INTERVAL_IO,
};

enum waker_kind {
	WAKER_UNKNOWN,
	WAKER_PREEMPTED,	/* nobody: it lost its CPU while it could run */
	WAKER_THREAD,
	WAKER_IRQ,
	WAKER_SOFTIRQ,
};

struct waker {
	enum waker_kind kind;
	int cpu;		/* where the wakeup was made, */
	u64 time;		/* and when */
	int tid;		/* of a WAKER_THREAD; otherwise -1 */
	char name[COMM_SIZE];	/* the thread's or the interrupt's; may be empty */
};

/* Where the time of a system call went. */
struct meanwhile {
	u64 running;
	u64 runnable;
	u64 sleeping;
	u64 blocked;
	u64 interrupted;	/* a part of @running */
};

/* A thread waited in this CPU's queue from that time on. */
struct leg {
	u64 from;
	int cpu;
};

#define MAX_LEGS 4
#define NO_PRIO 0x7fff

/* No string in it is escaped. */
struct interval {
	enum interval_kind kind;
	u64 from;
	u64 to;
	const struct recording *event;
	int cpu;		/* where it ended */
	int tid;		/* for a request, who queued or issued it; -1 if unknown */
	int pid;		/* -1 until the thread has made a record of its own */
	char comm[COMM_SIZE];
	const char *cgroup;	/* that of the latest such record; or NULL */

	/* The record that ends it; NULL if @is_cut. Its own task need not be the thread. */
	const struct item *end;

	/*
	 * For symbols_stack(), or NULL without call chains. Off the CPU: the switch at which
	 * the thread left it. For a call: that of its longest time off the CPU, else its entry.
	 */
	const struct item *stack;

	/* Who ended a sleep, or began the time as runnable; for a call, its longest sleep. */
	struct waker waker;

	/* Running: no switch ends it, and @to is the thread's last record there. */
	bool is_cut;
	/* Sleeping or blocked: no wakeup was recorded, so it lasts until the thread ran. */
	bool has_no_wakeup;
	/* Only a persistent:slow_* record tells of it, so it may overlap a gap or others. */
	bool is_lone;
	/* It has been given before, and @end is a persistent:slow_* record of the same wait. */
	bool is_repeat;
	/* Of a repeat that knows the thread better: the interval as it was given. Or NULL. */
	const struct interval *corrects;

	union {
		struct {
			int prio;		/* the lower, the more urgent; or NO_PRIO */
			u32 nr_legs;
			struct leg legs[MAX_LEGS];	/* the last few, if it was moved often */
			bool may_have_moved;	/* more than @legs show */
			bool was_throttled;	/* a cgroup ran out of time as it left its CPU */
		} runnable;
		struct {
			s64 id;
			s64 ret;
			const char *name;	/* or NULL */
			bool has_meanwhile;
			struct meanwhile meanwhile;
		} call;
		struct {
			u32 dev;
			u64 sector;
			u32 sectors;
			int error;
			char rwbs[12];		/* empty if only @dev and @sector are known */
		} io;
	};
};

static inline enum topic interval_topic(enum interval_kind kind)
{
	if (kind == INTERVAL_IO)
		return TOPIC_IO;
	return kind == INTERVAL_SYSCALL ? TOPIC_SYSCALL : TOPIC_SCHED;
}

#define SECTOR_SIZE 512

static inline u32 dev_major(u32 dev)
{
	return dev >> 20;
}

static inline u32 dev_minor(u32 dev)
{
	return dev & 0xfffff;
}

/* A leading F is a flush before the operation, unless it is the operation itself. */
static inline char rwbs_operation(const char *rwbs)
{
	return rwbs[0] == 'F' && rwbs[1] && strchr("WRDN", rwbs[1]) ? rwbs[1] : rwbs[0];
}

const char *rwbs_words(const char *rwbs);

struct waits_client {
	/* The interval and what it points to last for the call. */
	void (*take)(void *context, const struct interval *interval);
	void *context;
	bool wants_repeats;
	bool wants_holders;	/* for waits_holders() */
};

/*
 * From now on, report_next() first gives each item to the model, selected or not; so @take is
 * called from within it. Ask waits_selected() whether the user wants an interval.
 */
struct waits *waits_open(struct report *report, const struct waits_client *client);

/* After the last item, either gives the threads that still run, as cut. */
void waits_end(struct waits *waits);
void waits_close(struct waits *waits);

/*
 * By its thread, the CPU where it ended, and whether any of it is in the window. Ask once:
 * waits_close() tells how many were refused for want of a cgroup.
 */
bool waits_selected(struct waits *waits, const struct interval *interval);

/* A wait for a CPU by a thread whose process and cgroup will show only once it has run. */
static inline bool interval_is_of_stranger(const struct interval *interval)
{
	return interval->kind == INTERVAL_RUNNABLE && interval->pid < 0;
}

const struct roles *waits_roles(const struct waits *waits);

/* What the model has had to leave out so far. */
struct blind_spots {
	u64 broken_switches;	/* that did not follow from the CPU's last, with no gap between */
	u64 pauses;
	u64 unseen[NR_TOPICS];	/* nanoseconds between records, in which some CPU's were missing */
};

struct blind_spots waits_blind_spots(const struct waits *waits);

/* Who has had a CPU; NULL if it has no records. See report/holders.h. */
const struct holders *waits_holders(const struct waits *waits, int cpu);

/* When a cgroup last ran out of time on any CPU, as far as the records tell; or 0. */
u64 waits_last_throttle(const struct waits *waits);

/* Whether every throttle from that time on would be among the records. */
bool waits_see_throttles(const struct waits *waits, u64 from);

#endif
