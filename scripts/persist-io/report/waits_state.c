// SPDX-License-Identifier: GPL-2.0
/* The model's threads, and the way of an interval to the client. */
#include <stdlib.h>

#include "recording/cgroup.h"
#include "report/waits_state.h"

/* In a tracepoint's common_flags. */
#define FLAGS_OFFSET 2
#define IN_HARDIRQ 0x08
#define IN_SOFTIRQ 0x10
#define IN_NMI 0x40

/* The module and perf read the clock at slightly different moments of a wakeup. */
#define START_SLACK (NSEC_PER_SEC / 1000)

struct slot {
	int tid;
	struct thread *thread;
};

struct thread *thread_get(struct waits *waits, int tid)
{
	struct slot *slot = tidmap_get(&waits->threads, tid, sizeof(*slot));

	if (!slot->thread) {
		slot->thread = xcalloc(1, sizeof(*slot->thread));
		slot->thread->tid = tid;
		slot->thread->pid = -1;
		slot->thread->cpu = -1;
	}
	return slot->thread;
}

static void stack_free(struct kept_stack *kept)
{
	if (kept)
		buf_free(&kept->chain);
	free(kept);
}

static void slot_empty(struct slot *slot)
{
	if (!slot->thread)
		return;
	stack_free(slot->thread->stack);
	stack_free(slot->thread->call_stack);
	free(slot->thread->absences);
	free(slot->thread);
	slot->thread = NULL;
}

void thread_forget(struct waits *waits, int tid)
{
	slot_empty(tidmap_get(&waits->threads, tid, sizeof(struct slot)));
}

void threads_free(struct waits *waits)
{
	struct slot *slots = (struct slot *)waits->threads.slots;

	for (size_t i = 0; i < waits->threads.nr_slots; i++)
		slot_empty(&slots[i]);
	tidmap_free(&waits->threads);
}

struct thread *thread_own(struct waits *waits)
{
	const struct item *item = waits->item;
	const int tid = own_tid(waits);
	struct thread *thread;
	const char *comm;

	if (tid <= 0)
		return NULL;
	thread = thread_get(waits, tid);
	if (item->sample.tid != tid)
		return thread;
	thread->pid = item->sample.pid;
	thread->cgroup = item_cgroup(item);
	/* A switch names it better than an adopted event's side-band records do. */
	comm = *thread->comm ? item->comm : comms_find(&waits->report->renderer.comms, item);
	if (comm)
		memcpy(thread->comm, comm, COMM_SIZE - 1);
	return thread;
}

struct waker sample_context(struct waits *waits)
{
	const u8 flags = waits->item->sample.raw[FLAGS_OFFSET];
	struct waker waker = { .cpu = waits->item->cpu, .time = waits->now, .tid = -1 };
	const struct cpu *cpu = waits->cpu;
	const struct thread *thread;

	if (flags & (IN_HARDIRQ | IN_NMI | IN_SOFTIRQ)) {
		const struct cpu_holder *top = cpu->depth ? &cpu->interrupts[cpu->depth - 1] : NULL;
		const bool is_hard = flags & (IN_HARDIRQ | IN_NMI);

		waker.kind = is_hard ? WAKER_IRQ : WAKER_SOFTIRQ;
		if (top && !(flags & IN_NMI) && is_hard == (top->kind == HOLDER_IRQ))
			memcpy(waker.name, top->name, COMM_SIZE);
		return waker;
	}
	thread = thread_own(waits);
	if (thread) {
		waker.kind = WAKER_THREAD;
		waker.tid = thread->tid;
		memcpy(waker.name, thread->comm, COMM_SIZE);
	}
	return waker;
}

void stack_keep(struct kept_stack **kept, const struct item *item)
{
	struct kept_stack *stack = *kept;

	if (!item || !item->sample.chain) {
		if (stack)
			stack->item.sample.chain = NULL;
		return;
	}
	if (!stack)
		stack = *kept = xcalloc(1, sizeof(*stack));
	stack->chain.length = 0;
	buf_add(&stack->chain, item->sample.chain, item->sample.chain_length * sizeof(u64));
	if (item->frames)
		buf_add(&stack->chain, item->frames, item->nr_frames * sizeof(*item->frames));
	stack->item = (struct item){
		.event = item->event,
		.ring = item->ring,
		.cpu = item->cpu,
		.order = item->order,
		.sample = {
			.source = item->sample.source,
			.time = item->sample.time,
			.ip = item->sample.ip,
			.period = item->sample.period,
			.pid = item->sample.pid,
			.tid = item->sample.tid,
			.cpu = item->sample.cpu,
			.cpumode = item->sample.cpumode,
			.chain_length = item->sample.chain_length,
			.chain = (const u64 *)stack->chain.data,
		},
		.nr_frames = item->nr_frames,
	};
	if (item->frames)
		stack->item.frames = (const void *)(stack->item.sample.chain + item->sample.chain_length);
}

const struct item *stack_item(const struct kept_stack *kept)
{
	return kept && kept->item.sample.chain ? &kept->item : NULL;
}

static void give(struct waits *waits, struct interval *interval, const struct thread *thread)
{
	/* The clocks of two CPUs can differ a little. */
	if (interval->to < interval->from)
		interval->to = interval->from;
	interval->end = waits->item;
	interval->event = waits->item->event;
	interval->cpu = waits->item->cpu;
	if (thread) {
		interval->tid = thread->tid;
		interval->pid = thread->pid;
		interval->cgroup = thread->cgroup;
		memcpy(interval->comm, thread->comm, COMM_SIZE);
	}
	if (!interval->is_repeat || waits->client.wants_repeats)
		waits->client.take(waits->client.context, interval);
}

enum progress interval_give_if_sure(struct waits *waits, struct interval *interval,
				    const struct thread *thread)
{
	if (!sight_covers(&waits->sight, interval_topic(interval->kind), interval->from))
		return ENDED_UNSURE;
	give(waits, interval, thread);
	return GIVEN;
}

struct interval interval_of_slow(const struct waits *waits, enum interval_kind kind)
{
	const u64 duration = field(waits, SLOW_DURATION);
	struct interval told = {
		.kind = kind,
		.from = duration < waits->now ? waits->now - duration : 0,
		.to = waits->now,
		.tid = field(waits, SLOW_TID),
		.pid = -1,
		.waker.tid = -1,
		.is_lone = true,
	};

	field_comm(waits, SLOW_COMM, told.comm);
	return told;
}

/* The module's record is made a little after the wait has ended, so it seems to start later too. */
static bool is_same_wait(const struct waits *waits, const struct interval *given,
			 const struct interval *told)
{
	if (given->is_lone)
		return given->to > told->from;
	/* Another wait for a CPU would have begun with a switch. */
	if (told->kind == INTERVAL_RUNNABLE && sight_covers(&waits->sight, TOPIC_SCHED, given->from))
		return true;
	return given->to + START_SLACK > told->from;
}

void interval_confirm(struct waits *waits, struct interval *known, enum progress *progress,
		      const struct interval *told, const struct thread *thread)
{
	const u64 slack = START_SLACK + (told->to - told->from) / 16;
	const bool agrees = known->from + slack >= told->from && known->from <= told->from + slack;

	if (*progress == GIVEN && is_same_wait(waits, known, told)) {
		known->is_repeat = true;
	} else if (*progress == UNDER_WAY &&
		   sight_covers(&waits->sight, interval_topic(told->kind), known->from)) {
		known->to = told->to;
	} else if ((*progress == UNDER_WAY || *progress == ENDED_UNSURE) && agrees) {
		/* The module vouches for the wait, so the record of its start was the right one. */
		known->from = told->from;
		known->to = told->to;
		known->is_lone = true;
		if (told->kind == INTERVAL_RUNNABLE)
			known->runnable.may_have_moved = told->runnable.may_have_moved;
	} else {
		*known = *told;
	}
	*progress = GIVEN;
	give(waits, known, thread);
}
