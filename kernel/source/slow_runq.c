// SPDX-License-Identifier: GPL-2.0
/*
 * slow-runq: from a thread's wakeup or preemption until it gets a CPU. The
 * probes run under the lock of the thread's run queue.
 */
#include "source/stopwatch.h"

static void on_wakeup(void *data, struct task_struct *task)
{
	struct persistent_stopwatch *watch = data;

	/* One that was preempted on its way to sleep has been waiting since then. */
	if (task != current && !persistent_waits_find(&watch->waits, task))
		persistent_stopwatch_start(watch, task, NULL);
}

static noinline void report(struct persistent_stopwatch *watch, const struct task_struct *task,
			    u64 duration)
{
	struct persistent_wait_record record = { .duration = duration, .tid = task->pid };

	memcpy(record.comm, task->comm, sizeof(record.comm));
	persistent_stopwatch_hit(watch, &record);
}

static void on_switch(void *data, bool preempt, struct task_struct *prev, struct task_struct *next,
		      unsigned int prev_state)
{
	struct persistent_stopwatch *watch = data;
	u64 duration;

	if (!is_idle_task(prev)) {
		/* It has a slot if it was woken while it still ran. */
		unsigned long *slot = persistent_waits_find(&watch->waits, prev);

		/* Not by @prev_state, which misses a signal or a wakeup that has come since. */
		if (preempt || task_is_running(prev))
			persistent_stopwatch_start(watch, prev, slot);
		else
			persistent_waits_remove(slot);
	}
	duration = is_idle_task(next) ? 0 : persistent_stopwatch_stop(watch, next);
	if (unlikely(duration))
		report(watch, next, duration);
}

static const struct persistent_field fields[] = {
	PERSISTENT_WAIT_FIELD("u64", duration, false),
	PERSISTENT_WAIT_FIELD("pid_t", tid, true),
	PERSISTENT_WAIT_FIELD("char[16]", comm, false),
};

const struct persistent_stopwatch_kind persistent_slow_runq = {
	.prefix = "slow-runq:",
	.event = "slow_runq",
	.fields = fields,
	.nr_fields = ARRAY_SIZE(fields),
	.print = "\"comm=%s tid=%d duration=%llu [ns]\", REC->comm, REC->tid, REC->duration",
	.note_size = sizeof(u64),
	.slots_per_cpu = 512,
	.probes = {
		{ "sched_switch", on_switch },
		{ "sched_wakeup", on_wakeup },
		{ "sched_wakeup_new", on_wakeup },
	},
};
