// SPDX-License-Identifier: GPL-2.0
/* The states of threads and the holders of CPUs, from switches, wakeups and interrupts. */
#include <stdio.h>

#include "recording/cgroup.h"
#include "report/waits_state.h"

/* In prev_state. A preempted thread has only a bit above these. */
#define STATE_MASK 0xff
#define STATE_BLOCKED 0x02
#define STATE_DEAD 0x30

/* A CPU's own switches tell who has it, whatever is known of the others. */
static bool follows_cpus(const struct waits *waits)
{
	return !(waits->roles.flaws[TOPIC_SCHED] & ~FLAW_SOME_CPUS);
}

static void note_holder(struct waits *waits)
{
	struct cpu *cpu = waits->cpu;

	if (waits->client.wants_holders)
		holders_add(&cpu->holders, waits->now,
			    cpu->depth ? &cpu->interrupts[cpu->depth - 1] : &cpu->task);
}

static void give_running(struct waits *waits, const struct cpu *cpu, bool is_cut)
{
	struct interval running = {
		.kind = INTERVAL_RUNNING,
		.from = cpu->since,
		.to = is_cut ? cpu->seen : waits->now,
		.event = waits->roles.teller[TOPIC_SCHED],
		.cpu = cpu - waits->cpus,
		.tid = cpu->task.id,
		.pid = cpu->pid,
		.cgroup = cpu->cgroup,
		.end = is_cut ? NULL : waits->item,
		.waker.tid = -1,
		.is_cut = is_cut,
	};

	memcpy(running.comm, cpu->task.name, COMM_SIZE);
	if (cpu->has_switched && running.to >= running.from)
		waits->client.take(waits->client.context, &running);
}

void cpu_lose(struct waits *waits, struct cpu *cpu, u64 time)
{
	if (cpu->is_known)
		give_running(waits, cpu, true);
	if (cpu->is_known || cpu->depth)
		holders_forget(&cpu->holders, time);
	cpu->is_known = false;
	cpu->has_switched = false;
	cpu->task = (struct cpu_holder){};
	cpu->depth = 0;
	cpu->waking = 0;
	cpu->has_throttled = false;
}

static void take_cpu(struct waits *waits, int tid, int prio, const char *comm)
{
	const struct thread *thread = tid ? thread_get(waits, tid) : NULL;
	struct cpu *cpu = waits->cpu;

	cpu->is_known = true;
	cpu->task = (struct cpu_holder){ tid ? HOLDER_THREAD : HOLDER_IDLE, prio, tid, "" };
	memcpy(cpu->task.name, comm, COMM_SIZE);
	cpu->pid = thread ? thread->pid : 0;
	cpu->cgroup = thread ? thread->cgroup : NULL;
	cpu->since = waits->now;
	cpu->seen = waits->now;
	note_holder(waits);
}

void cpu_observe(struct waits *waits)
{
	const struct item *item = waits->item;
	const int tid = item->sample.tid;
	struct cpu *cpu = waits->cpu;

	if (cpu->is_known && tid == cpu->task.id) {
		cpu->seen = waits->now;
		cpu->pid = item->sample.pid;
		cpu->cgroup = item_cgroup(item);
		if (item->comm && memcmp(cpu->task.name, item->comm, COMM_SIZE - 1)) {
			memcpy(cpu->task.name, item->comm, COMM_SIZE - 1);
			note_holder(waits);
		}
	} else if (!cpu->has_switched && item->comm && tid >= 0 && follows_cpus(waits) &&
		   item->event == waits->roles.teller[TOPIC_SCHED] &&
		   (!waits->part || waits->part->role != ROLE_SLOW_RUNQ)) {
		/* Until a change added the source, switches went unseen. */
		if (cpu->is_known)
			holders_forget(&cpu->holders, cpu->since);
		take_cpu(waits, tid, NO_PRIO, item->comm);
	}
}

static bool sees_moves(const struct waits *waits)
{
	return waits->roles.has[ROLE_MIGRATE] && !waits->roles.role_flaws[ROLE_MIGRATE];
}

/* Moves between CPUs leave a trail, which a wait with unseen parts does not follow. */
static bool is_where_expected(const struct waits *waits, const struct thread *thread, int cpu)
{
	return thread->cpu == cpu || thread->cpu < 0 || !sees_moves(waits);
}

static void set_state(struct waits *waits, struct thread *thread, enum interval_kind state)
{
	thread->has_state = true;
	thread->state = state;
	thread->since = waits->now;
}

/* Records of it are missing. */
static void lose_track(const struct waits *waits, struct thread *thread)
{
	thread->tracked_from = waits->now;
	thread->has_state = false;
	thread->queue_progress = NOT_BEGUN;
	thread->call.call.has_meanwhile = false;
	thread->early.kind = WAKER_UNKNOWN;
	stack_keep(&thread->stack, NULL);
}

static bool is_asleep(const struct thread *thread)
{
	return thread->has_state &&
	       (thread->state == INTERVAL_SLEEPING || thread->state == INTERVAL_BLOCKED);
}

static bool is_running(const struct waits *waits, const struct thread *thread)
{
	if (!thread->has_state || thread->state != INTERVAL_RUNNING)
		return false;
	return thread->since >= waits->sight.since[TOPIC_SCHED] ||
	       ((u32)thread->cpu < waits->nr_cpus &&
		waits->cpus[thread->cpu].task.id == thread->tid);
}

static void end_sleep(struct waits *waits, struct thread *thread, const struct waker *waker)
{
	struct interval sleep = {
		.kind = thread->state,
		.from = thread->since,
		.to = waits->now,
		.stack = stack_item(thread->stack),
		.waker = waker ? *waker : (struct waker){ .tid = -1 },
		.has_no_wakeup = !waker,
	};

	call_account(waits, thread, &sleep.waker);
	if (interval_give_if_sure(waits, &sleep, thread) != GIVEN)
		stack_keep(&thread->stack, NULL);
}

static void enqueue(struct thread *thread, u64 time, const struct waker *waker)
{
	struct interval *queue = &thread->queue;

	thread->has_state = true;
	thread->state = INTERVAL_RUNNABLE;
	thread->since = time;
	thread->queue_progress = UNDER_WAY;
	*queue = (struct interval){
		.kind = INTERVAL_RUNNABLE,
		.from = time,
		.stack = stack_item(thread->stack),
		.waker = *waker,
		.runnable = { .prio = NO_PRIO, .nr_legs = 1, .legs = { { time, thread->cpu } } },
	};
}

static void switch_out(struct waits *waits, struct thread *thread)
{
	const u64 state = field(waits, SWITCH_STATE) & STATE_MASK;
	const struct waker nobody = { WAKER_PREEMPTED, waits->item->cpu, waits->now, -1, "" };

	if (state & STATE_DEAD) {
		thread_forget(waits, thread->tid);
		return;
	}
	/* One that ran before the records began seems to be woken from an unknown sleep. */
	if (thread->has_state && thread->state != INTERVAL_RUNNING)
		lose_track(waits, thread);
	call_account(waits, thread, NULL);
	stack_keep(&thread->stack, waits->item);
	thread->cpu = waits->item->cpu;
	thread->queue_progress = NOT_BEGUN;
	if (state) {
		thread->slept = waits->now;
		set_state(waits, thread,
			  state & STATE_BLOCKED ? INTERVAL_BLOCKED : INTERVAL_SLEEPING);
		return;
	}
	thread->early.kind = WAKER_UNKNOWN;
	enqueue(thread, waits->now, &nobody);
	thread->queue.runnable.prio = field(waits, SWITCH_PREV_PRIO);
	thread->queue.runnable.was_throttled = waits->cpu->has_throttled;
}

/* Readies the thread's wait, if it has one, to end on this CPU. */
static void arrive(struct waits *waits, struct thread *thread)
{
	struct interval *queue = &thread->queue;

	if (!is_where_expected(waits, thread, waits->item->cpu))
		lose_track(waits, thread);
	/* The wakeup that it got on its way to sleep has been the only one. */
	if (is_asleep(thread) && thread->early.kind)
		enqueue(thread, thread->since, &thread->early);
	thread->early.kind = WAKER_UNKNOWN;
	thread->cpu = waits->item->cpu;
	if (thread->queue_progress != UNDER_WAY ||
	    queue->runnable.legs[queue->runnable.nr_legs - 1].cpu == thread->cpu)
		return;
	/* A wakeup chooses a CPU at once. When any other move was made, nothing tells. */
	queue->runnable.may_have_moved = true;
	queue->runnable.nr_legs = queue->waker.kind != WAKER_PREEMPTED;
	queue->runnable.legs[0] = (struct leg){ queue->from, thread->cpu };
}

static void switch_in(struct waits *waits, struct thread *thread)
{
	field_comm(waits, SWITCH_NEXT_COMM, thread->comm);
	arrive(waits, thread);
	if (is_asleep(thread)) {
		end_sleep(waits, thread, NULL);
	} else if (thread->has_state && thread->state == INTERVAL_RUNNABLE) {
		call_account(waits, thread, NULL);
	} else {
		thread->call.call.has_meanwhile = false;
		thread->tracked_from = waits->now;
	}

	if (thread->queue_progress == UNDER_WAY) {
		thread->queue.to = waits->now;
		thread->queue.runnable.prio = field(waits, SWITCH_NEXT_PRIO);
		thread->queue_progress = interval_give_if_sure(waits, &thread->queue, thread);
	}
	set_state(waits, thread, INTERVAL_RUNNING);
}

/* Ends the last holder's time. A switch that does not follow from the last shows a hidden one. */
static void leave_cpu(struct waits *waits, int tid)
{
	struct cpu *cpu = waits->cpu;

	if (cpu->is_known && cpu->task.id != tid) {
		if (cpu->has_switched) {
			waits->blind_spots.broken_switches++;
			sight_break(&waits->sight, TOPIC_SCHED, waits->now);
		}
		cpu_lose(waits, cpu, cpu->since);
	}
	if (!cpu->is_known)
		return;
	field_comm(waits, SWITCH_PREV_COMM, cpu->task.name);
	cpu->task.prio = field(waits, SWITCH_PREV_PRIO);
	if (!cpu->depth)
		holders_amend(&cpu->holders, &cpu->task);
	give_running(waits, cpu, false);
}

void sched_switch(struct waits *waits)
{
	const int prev = field(waits, SWITCH_PREV), next = field(waits, SWITCH_NEXT);
	const struct sample *sample = &waits->item->sample;
	struct cpu *cpu = waits->cpu;
	char comm[COMM_SIZE];

	if (!follows_cpus(waits) || prev < 0 || next < 0)
		return;
	/* A change may have added the source, or taken it out for a while. */
	if (waits->switches != sample->source->kind) {
		sight_break(&waits->sight, TOPIC_SCHED, waits->now);
		for (u32 i = 0; waits->switches && i < waits->nr_cpus; i++)
			cpu_lose(waits, &waits->cpus[i], waits->cpus[i].since);
		waits->switches = sample->source->kind;
	}
	leave_cpu(waits, prev);
	if (prev) {
		struct thread *thread = thread_get(waits, prev);

		field_comm(waits, SWITCH_PREV_COMM, thread->comm);
		if (sample->tid == prev) {
			thread->pid = sample->pid;
			thread->cgroup = item_cgroup(waits->item);
		}
		switch_out(waits, thread);
	}
	if (next)
		switch_in(waits, thread_get(waits, next));

	cpu->depth = 0;
	cpu->waking = 0;
	cpu->has_throttled = false;
	cpu->has_switched = true;
	field_comm(waits, SWITCH_NEXT_COMM, comm);
	take_cpu(waits, next, field(waits, SWITCH_NEXT_PRIO), comm);
}

static void place(struct thread *thread, int cpu)
{
	thread->cpu = cpu;
	if (thread->queue_progress == UNDER_WAY)
		thread->queue.runnable.legs[thread->queue.runnable.nr_legs - 1].cpu = cpu;
}

/* sched_wakeup comes after sched_waking, and often from the interrupt that the waker sent. */
static struct waker waker_of_wakeup(struct waits *waits, const struct thread *thread)
{
	struct waker waker = sample_context(waits);

	if (thread->early.kind)
		return thread->early;
	if (waker.kind != WAKER_THREAD)
		waker = (struct waker){ .cpu = waker.cpu, .time = waker.time, .tid = -1 };
	return waker;
}

void sched_wake(struct waits *waits)
{
	const int tid = field(waits, WAKE_TID), cpu = field(waits, WAKE_CPU);
	const enum role role = waits->part->role;
	struct thread *thread;
	struct waker waker;

	if (!follows_cpus(waits) || tid <= 0)
		return;
	if (role == ROLE_WAKEUP_NEW)
		thread_forget(waits, tid);
	thread = thread_get(waits, tid);
	field_comm(waits, WAKE_COMM, thread->comm);
	waker = role == ROLE_WAKEUP ? waker_of_wakeup(waits, thread) : sample_context(waits);
	waits->cpu->waking = role == ROLE_WAKING ? tid : 0;

	if (tid == own_tid(waits) || is_running(waits, thread)) {
		/* Only another CPU's sched_waking can still take effect after the switch. */
		thread->early = waker;
		if (role != ROLE_WAKING || tid == own_tid(waits))
			thread->early.kind = WAKER_UNKNOWN;
		return;
	}
	if (thread->queue_progress == UNDER_WAY &&
	    sight_covers(&waits->sight, TOPIC_SCHED, thread->since)) {
		/* One that was preempted on its way to sleep has been waiting since then. */
		if (role == ROLE_WAKEUP)
			place(thread, cpu);
		if (role == ROLE_WAKEUP || thread->queue.waker.kind == WAKER_PREEMPTED)
			return;
	}
	if (is_asleep(thread) && (role == ROLE_WAKEUP || is_where_expected(waits, thread, cpu)))
		end_sleep(waits, thread, &waker);
	else
		lose_track(waits, thread);
	thread->early.kind = WAKER_UNKNOWN;
	thread->cpu = cpu;
	enqueue(thread, waits->now, &waker);
}

void sched_migrate(struct waits *waits)
{
	const int tid = field(waits, MIGRATE_TID), to = field(waits, MIGRATE_TO);
	struct thread *thread;
	struct leg *legs;
	u32 *count;

	if (!follows_cpus(waits) || tid <= 0)
		return;
	thread = thread_get(waits, tid);
	if (!is_where_expected(waits, thread, field(waits, MIGRATE_FROM)))
		lose_track(waits, thread);
	if (thread->queue_progress == UNDER_WAY && waits->cpu->waking != tid) {
		legs = thread->queue.runnable.legs;
		count = &thread->queue.runnable.nr_legs;
		if (*count == MAX_LEGS)
			memmove(legs, legs + 1, --*count * sizeof(*legs));
		legs[(*count)++].from = waits->now;
	}
	waits->cpu->waking = 0;
	thread->moved = waits->now;
	place(thread, to);
}

/* A thread that runs exec() takes over the id of its process's first. */
void sched_exec(struct waits *waits)
{
	const int tid = field(waits, EXEC_TID), old = field(waits, EXEC_OLD_TID);
	struct cpu *cpu = waits->cpu;

	if (tid <= 0 || old <= 0 || tid == old)
		return;
	thread_forget(waits, old);
	thread_forget(waits, tid);
	if (cpu->is_known && cpu->task.id == old) {
		give_running(waits, cpu, false);
		take_cpu(waits, tid, cpu->task.prio, thread_get(waits, tid)->comm);
	}
}

/* In a wakeup it is the woken thread's cgroup, and otherwise that of the CPU's own. */
void sched_throttle(struct waits *waits)
{
	waits->last_throttle = waits->now;
	waits->cpu->has_throttled = !waits->cpu->waking;
}

void sched_slow(struct waits *waits)
{
	struct interval told = interval_of_slow(waits, INTERVAL_RUNNABLE);
	struct thread *thread;

	if (told.tid <= 0)
		return;
	thread = thread_get(waits, told.tid);
	memcpy(thread->comm, told.comm, COMM_SIZE);
	arrive(waits, thread);
	told.runnable.prio = NO_PRIO;
	told.runnable.nr_legs = 1;
	told.runnable.legs[0].from = thread->moved > told.from ? thread->moved : told.from;
	told.runnable.legs[0].cpu = waits->item->cpu;
	told.runnable.may_have_moved = !sees_moves(waits) ||
				       !sight_covers(&waits->sight, TOPIC_SCHED, told.from);
	interval_confirm(waits, &thread->queue, &thread->queue_progress, &told, thread);
}

static void name_interrupt(const struct waits *waits, struct cpu_holder *holder)
{
	static const char *const softirqs[] = {
		"HI", "TIMER", "NET_TX", "NET_RX", "BLOCK", "IRQ_POLL", "TASKLET", "SCHED",
		"HRTIMER", "RCU",
	};
	const char *name = waits->part->name;

	if (waits->part->role == ROLE_IRQ_ENTRY)
		field_comm(waits, IRQ_NAME, holder->name);
	else if (waits->part->role == ROLE_VECTOR_ENTRY)
		snprintf(holder->name, COMM_SIZE, "%.*s", (int)(strlen(name) - strlen("_entry")), name);
	else if ((u32)holder->id < ARRAY_SIZE(softirqs))
		strcpy(holder->name, softirqs[holder->id]);
}

void interrupt_enter(struct waits *waits)
{
	const enum role role = waits->part->role;
	struct cpu *cpu = waits->cpu;
	struct cpu_holder *holder;

	/* With no exit to end it, it would seem to last until the next switch. */
	if (!waits->roles.has[role + 1] || waits->roles.role_flaws[role + 1] & ~FLAW_SOME_CPUS)
		return;
	if (cpu->depth == MAX_NESTING)
		cpu->depth = 0;
	if (!cpu->depth)
		cpu->interrupted = waits->now;
	holder = &cpu->interrupts[cpu->depth++];
	*holder = (struct cpu_holder){
		.kind = role == ROLE_SOFTIRQ_ENTRY ? HOLDER_SOFTIRQ : HOLDER_IRQ,
		.id = field(waits, IRQ_NUMBER),
	};
	name_interrupt(waits, holder);
	note_holder(waits);
}

void interrupt_exit(struct waits *waits)
{
	const u16 kind = waits->part->role == ROLE_SOFTIRQ_EXIT ? HOLDER_SOFTIRQ : HOLDER_IRQ;
	const int id = field(waits, IRQ_NUMBER);
	struct cpu *cpu = waits->cpu;
	u32 depth = cpu->depth;
	struct thread *thread;

	while (depth &&
	       (cpu->interrupts[depth - 1].kind != kind || cpu->interrupts[depth - 1].id != id))
		depth--;
	if (!depth)
		return;
	cpu->depth = depth - 1;
	cpu->waking = 0;
	note_holder(waits);
	thread = cpu->depth ? NULL : thread_own(waits);
	if (thread && thread->call_progress == UNDER_WAY)
		thread->call.call.meanwhile.interrupted += waits->now - cpu->interrupted;
}
