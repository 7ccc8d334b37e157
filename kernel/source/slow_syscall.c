// SPDX-License-Identifier: GPL-2.0
/*
 * slow-syscall: from a system call's entry to its return.
 */
#include <asm/syscall.h>

#include "source/stopwatch.h"

static void on_enter(void *data, struct pt_regs *regs, long id)
{
	struct persistent_stopwatch *watch = data;

	persistent_stopwatch_start(watch, current, persistent_waits_find(&watch->waits, current));
}

static noinline void report(struct persistent_stopwatch *watch, struct pt_regs *regs, long ret,
			    u64 duration)
{
	struct persistent_wait_record record = {
		.duration = duration,
		.tid = current->pid,
		.id = syscall_get_nr(current, regs),
		.ret = ret,
	};

	memcpy(record.comm, current->comm, sizeof(record.comm));
	persistent_stopwatch_hit(watch, &record);
}

static void on_exit(void *watch, struct pt_regs *regs, long ret)
{
	u64 duration = persistent_stopwatch_stop(watch, current);

	if (unlikely(duration))
		report(watch, regs, ret, duration);
}

/* exit() never returns, and the next task at this address will return from a fork. */
static void on_free(void *data, struct task_struct *task)
{
	struct persistent_stopwatch *watch = data;

	persistent_waits_remove(persistent_waits_find(&watch->waits, task));
}

static const struct persistent_field fields[] = {
	PERSISTENT_WAIT_FIELD("u64", duration, false),
	PERSISTENT_WAIT_FIELD("pid_t", tid, true),
	PERSISTENT_WAIT_FIELD("char[16]", comm, false),
	PERSISTENT_WAIT_FIELD("int", id, true),
	PERSISTENT_WAIT_FIELD("long", ret, true),
};

const struct persistent_stopwatch_kind persistent_slow_syscall = {
	.prefix = "slow-syscall:",
	.event = "slow_syscall",
	.fields = fields,
	.nr_fields = ARRAY_SIZE(fields),
	.print =
		"\"comm=%s tid=%d duration=%llu [ns] id=%d ret=%ld\", REC->comm, REC->tid, REC->duration, REC->id, REC->ret",
	.note_size = sizeof(u64),
	/* Every sleeping thread is in a call. */
	.slots_per_cpu = 4096,
	.probes = {
		{ "sys_exit", on_exit },
		{ "sched_process_free", on_free },
		{ "sys_enter", on_enter },
	},
};
