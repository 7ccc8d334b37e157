/* SPDX-License-Identifier: GPL-2.0 */
/* What the files behind report/waits.h share. */
#ifndef PERSIST_IO_REPORT_WAITS_STATE_H
#define PERSIST_IO_REPORT_WAITS_STATE_H

#include "base/tidmap.h"
#include "report/holders.h"
#include "report/requests.h"
#include "report/sight.h"

/* An interrupt in a soft interrupt, with a vector around its handler. */
#define MAX_NESTING 4

/* A sample's call chain, which is named only if somebody asks. */
struct kept_stack {
	struct item item;
	struct buf chain;	/* and then the frames, if the item has them */
};

/* How far an interval that a persistent:slow_* record may also tell of has come. */
enum progress {
	NOT_BEGUN,
	UNDER_WAY,
	ENDED_UNSURE,	/* and so not given */
	GIVEN,
};

#define NR_ABSENCES 32

/* A thread's latest times off the CPU, for a call of which only the end is recorded. */
struct absences {
	u64 count;
	struct absence {
		u64 from;
		u64 to;
		enum interval_kind state;
	} each[NR_ABSENCES];
};

struct thread {
	int tid;
	int pid;
	char comm[COMM_SIZE];
	const char *cgroup;
	int cpu;		/* whose queue it belongs to; or -1 */
	u64 moved;		/* when it was last seen to change that */

	bool has_state;
	enum interval_kind state;
	u64 since;
	u64 slept;		/* when it last went to sleep */
	struct waker early;	/* a wakeup that found it still on its CPU */
	struct kept_stack *stack;

	enum progress queue_progress;
	struct interval queue;

	enum progress call_progress;
	struct interval call;
	struct kept_stack *call_stack;
	u64 longest_off;	/* in the call */
	u64 longest_sleep;
	struct absences *absences;
	u64 tracked_from;	/* @absences lacks none since then */
};

struct cpu {
	bool is_known;
	bool has_switched;	/* @task is from a switch, and not from just any record */
	struct cpu_holder task;
	int pid;
	const char *cgroup;
	u64 since;
	u64 seen;

	u32 depth;
	struct cpu_holder interrupts[MAX_NESTING];
	u64 interrupted;	/* when the outermost began */

	int waking;		/* the thread for which it may be choosing a CPU; or 0 */
	bool has_throttled;	/* since the last switch */
	struct holders holders;

	enum progress request_progress;
	struct interval request;	/* the last that completed here */
};

struct waits {
	struct report *report;
	struct waits_client client;
	struct roles roles;
	struct sight sight;
	struct tidmap threads;
	struct cpu *cpus;
	u32 nr_cpus;
	struct requests requests;
	const struct kind *switches;
	u64 last_throttle;
	struct blind_spots blind_spots;
	u64 homeless;		/* waits that --cgroup has refused, as theirs is not known */

	/* The sample in hand. */
	const struct item *item;
	const struct part *part;
	struct cpu *cpu;
	u64 now;
};

static inline s64 field(const struct waits *waits, u32 index)
{
	return part_number(waits->part, &waits->item->sample, index);
}

static inline void field_comm(const struct waits *waits, u32 index, char comm[COMM_SIZE])
{
	part_string(waits->part, &waits->item->sample, index, comm, COMM_SIZE);
}

/* The sample's task as tracepoints number it, whatever the recorder's pid namespace. */
static inline int own_tid(const struct waits *waits)
{
	return load_u32(waits->item->sample.raw + sizeof(u32));
}

/* @tid must be above 0. It stays in place until thread_forget(). */
struct thread *thread_get(struct waits *waits, int tid);
void thread_forget(struct waits *waits, int tid);
void threads_free(struct waits *waits);

/* The sample's own, with its pid and name; NULL for an idle task. */
struct thread *thread_own(struct waits *waits);

/* In whose name the sample was made: its task's, or an interrupt's. */
struct waker sample_context(struct waits *waits);

/* Keeps the sample's call chain, or else empties *@kept. */
void stack_keep(struct kept_stack **kept, const struct item *item);
const struct item *stack_item(const struct kept_stack *kept);

/* Hands it to the client, unless a record of it may be missing. @thread may be NULL. */
enum progress interval_give_if_sure(struct waits *waits, struct interval *interval,
				    const struct thread *thread);

/*
 * Gives the wait of a persistent:slow_* sample, as @told has it; or as @known has, if that is
 * the same wait. So it counts once, whichever of its records comes first.
 */
void interval_confirm(struct waits *waits, struct interval *known, enum progress *progress,
		      const struct interval *told, const struct thread *thread);

/* What every persistent:slow_* sample tells. */
struct interval interval_of_slow(const struct waits *waits, enum interval_kind kind);

/* Each takes the sample in hand. */
void sched_switch(struct waits *waits);
void sched_wake(struct waits *waits);
void sched_migrate(struct waits *waits);
void sched_exec(struct waits *waits);
void sched_throttle(struct waits *waits);
void sched_slow(struct waits *waits);
void interrupt_enter(struct waits *waits);
void interrupt_exit(struct waits *waits);
void call_enter(struct waits *waits);
void call_exit(struct waits *waits);
void call_slow(struct waits *waits);
void block_begin(struct waits *waits);
void block_requeue(struct waits *waits);
void block_complete(struct waits *waits);
void block_slow(struct waits *waits);

/* Any sample shows who has its CPU. */
void cpu_observe(struct waits *waits);

/* Its records may be missing from @time on. */
void cpu_lose(struct waits *waits, struct cpu *cpu, u64 time);

/* The thread's state is about to end: counts it for the call that it is in. */
void call_account(struct waits *waits, struct thread *thread, const struct waker *waker);

#endif
