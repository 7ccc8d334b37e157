// SPDX-License-Identifier: GPL-2.0
/* System calls, and what their threads did during them. */
#include "decode/names.h"
#include "report/waits_state.h"

static void add_absence(struct meanwhile *meanwhile, enum interval_kind state, u64 length)
{
	if (state == INTERVAL_RUNNABLE)
		meanwhile->runnable += length;
	else if (state == INTERVAL_BLOCKED)
		meanwhile->blocked += length;
	else
		meanwhile->sleeping += length;
}

static void remember_absence(const struct waits *waits, struct thread *thread)
{
	struct absence *absence;

	if (!thread->absences)
		thread->absences = xcalloc(1, sizeof(*thread->absences));
	absence = &thread->absences->each[thread->absences->count++ % NR_ABSENCES];
	if (thread->tracked_from < absence->to)
		thread->tracked_from = absence->to;
	*absence = (struct absence){ thread->since, waits->now, thread->state };
}

void call_account(struct waits *waits, struct thread *thread, const struct waker *waker)
{
	struct interval *call = &thread->call;
	struct meanwhile *meanwhile = &call->call.meanwhile;
	const u64 from = thread->since > call->from ? thread->since : call->from;
	const u64 length = waits->now > from ? waits->now - from : 0;

	if (!thread->has_state)
		return;
	if (thread->state != INTERVAL_RUNNING && waits->roles.has[ROLE_SLOW_SYSCALL])
		remember_absence(waits, thread);
	if (thread->call_progress != UNDER_WAY)
		return;
	if (thread->state == INTERVAL_RUNNING) {
		meanwhile->running += length;
		return;
	}
	add_absence(meanwhile, thread->state, length);
	if (!sight_covers(&waits->sight, TOPIC_SCHED, from))
		return;
	if (waker && length > thread->longest_sleep) {
		thread->longest_sleep = length;
		call->waker = *waker;
	}
	if (length > thread->longest_off && stack_item(thread->stack)) {
		thread->longest_off = length;
		stack_keep(&thread->call_stack, stack_item(thread->stack));
	}
}

static const char *name_of(const struct waits *waits, s64 id)
{
	const char *name = syscall_name(waits->report->recording->machine, id);
	const enum role role = waits->part->role;

	return !name && role == ROLE_NAMED_ENTER ? waits->part->name : name;
}

void call_enter(struct waits *waits)
{
	struct thread *thread = thread_own(waits);
	const s64 id = field(waits, CALL_ID);

	if (!thread)
		return;
	if (!thread->has_state || thread->state != INTERVAL_RUNNING) {
		thread->has_state = true;
		thread->state = INTERVAL_RUNNING;
		thread->since = waits->now;
		thread->queue_progress = NOT_BEGUN;
	}
	thread->call_progress = UNDER_WAY;
	thread->longest_off = 0;
	thread->longest_sleep = 0;
	thread->call = (struct interval){
		.kind = INTERVAL_SYSCALL,
		.from = waits->now,
		.waker.tid = -1,
		.call = { .id = id, .name = name_of(waits, id), .has_meanwhile = true },
	};
	stack_keep(&thread->call_stack, waits->item);
}

static void finish(struct waits *waits, struct thread *thread, s64 ret)
{
	struct interval *call = &thread->call;

	call_account(waits, thread, NULL);
	call->to = waits->now;
	call->stack = stack_item(thread->call_stack);
	call->call.ret = ret;
	call->call.has_meanwhile &= sight_covers(&waits->sight, TOPIC_SCHED, call->from);
	/* The longest of the absences that were seen may be a trifle beside one that was not. */
	if (!call->call.has_meanwhile && thread->longest_off < (call->to - call->from) / 2) {
		call->stack = thread->longest_off ? NULL : call->stack;
		call->waker = (struct waker){ .tid = -1 };
	}
	if (call->call.meanwhile.interrupted > call->call.meanwhile.running)
		call->call.meanwhile.interrupted = call->call.meanwhile.running;
}

/* sigreturn() wipes its own number. */
static bool is_same_call(const struct thread *thread, s64 id)
{
	const struct interval *call = &thread->call;

	return id == call->call.id ||
	       (id < 0 && call->call.name && strstr(call->call.name, "sigreturn"));
}

void call_exit(struct waits *waits)
{
	struct thread *thread = thread_own(waits);

	if (!thread || thread->call_progress != UNDER_WAY)
		return;
	if (!is_same_call(thread, field(waits, CALL_ID))) {
		thread->call_progress = NOT_BEGUN;
		return;
	}
	finish(waits, thread, field(waits, CALL_RET));
	thread->call_progress = interval_give_if_sure(waits, &thread->call, thread);
}

/* With no record of its entry, the thread's switches still tell where a call's time went. */
static void add_absences(struct waits *waits, const struct thread *thread, struct interval *told)
{
	struct meanwhile *meanwhile = &told->call.meanwhile;
	u64 off = 0;

	if (thread->tracked_from > told->from ||
	    !sight_covers(&waits->sight, TOPIC_SCHED, told->from))
		return;
	for (u32 i = 0; thread->absences && i < NR_ABSENCES; i++) {
		const struct absence *absence = &thread->absences->each[i];

		if (absence->from < told->from || absence->to < absence->from)
			continue;
		add_absence(meanwhile, absence->state, absence->to - absence->from);
		off += absence->to - absence->from;
	}
	told->call.has_meanwhile = off <= told->to - told->from;
	meanwhile->running = told->to - told->from - off;
}

/* And its last sleep, if that was most of the call, tells where it slept and who woke it. */
static void add_last_sleep(struct waits *waits, const struct thread *thread, struct interval *told)
{
	const struct interval *queue = &thread->queue;
	const u64 half = (told->to - told->from) / 2;

	if (thread->queue_progress != GIVEN || queue->waker.kind == WAKER_PREEMPTED ||
	    thread->slept < told->from || queue->from < thread->slept + half ||
	    !sight_covers(&waits->sight, TOPIC_SCHED, thread->slept))
		return;
	told->waker = queue->waker;
	told->stack = stack_item(thread->stack) ?: told->stack;
}

void call_slow(struct waits *waits)
{
	struct interval told = interval_of_slow(waits, INTERVAL_SYSCALL);
	struct thread *thread = thread_own(waits);

	if (!thread)
		return;
	told.call.id = field(waits, SLOW_ID);
	told.call.ret = field(waits, SLOW_RET);
	told.call.name = name_of(waits, told.call.id);
	told.stack = waits->item->sample.chain ? waits->item : NULL;
	add_absences(waits, thread, &told);
	add_last_sleep(waits, thread, &told);
	if (!is_same_call(thread, told.call.id))
		thread->call_progress = NOT_BEGUN;
	if (thread->call_progress == UNDER_WAY)
		finish(waits, thread, told.call.ret);
	interval_confirm(waits, &thread->call, &thread->call_progress, &told, thread);
	/* It may be the sample's, which is about to go. */
	if (thread->call.stack == waits->item) {
		stack_keep(&thread->call_stack, waits->item);
		thread->call.stack = stack_item(thread->call_stack);
	}
}
