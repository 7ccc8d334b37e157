// SPDX-License-Identifier: GPL-2.0
/*
 * What all our probes on tracepoints share: room for a record, its common fields,
 * and its way to the listeners. Each record is to be the one that perf would give.
 */
#include <linux/kprobes.h>

#include "direct/hit.h"

/* A task, a soft interrupt, a hard one and an NMI: each can interrupt those before it. */
#define LEVELS	4

struct scratch {
	u64 of_level[LEVELS][PERF_MAX_TRACE_SIZE / sizeof(u64)];
};

DEFINE_PER_CPU(unsigned int, persistent_hit_context) = PERSISTENT_HIT_DOWN;

/* It is there for as long as a junction whose class needs it. */
static struct scratch __percpu *scratch;
static unsigned int scratch_users;

static __always_inline unsigned int level_of(unsigned int count)
{
	if (count & NMI_MASK)
		return 3;
	return count & HARDIRQ_MASK ? 2 : !!(count & SOFTIRQ_OFFSET);
}

/* Is this an interruption of the probe that is under way, rather than a part of it? */
notrace bool persistent_hit_interrupts(unsigned int outer)
{
	return level_of(preempt_count()) > level_of(outer);
}

NOKPROBE_SYMBOL(persistent_hit_interrupts);

/* Room for a record of @size bytes, until persistent_hit_end(). */
notrace void *persistent_hit_scratch(unsigned int size)
{
	/* As perf does: the tracepoint is at fault, and ftrace's pages could not hold it either. */
	if (WARN_ON_ONCE(size > PERF_MAX_TRACE_SIZE - sizeof(u32)))
		return NULL;
	return raw_cpu_ptr(scratch)->of_level[level_of(preempt_count())];
}

/* The kernel's own function for this is not exported. */
static __always_inline void describe_context(struct trace_entry *record, unsigned int count)
{
	unsigned int held = count & PREEMPT_MASK, flags = trace_flag_lazy();
	unsigned int pinned = migration_disabled_depth();

	if (irqs_disabled())
		flags |= TRACE_FLAG_IRQS_OFF;
	if (tif_need_resched())
		flags |= TRACE_FLAG_NEED_RESCHED;
	if (test_preempt_need_resched())
		flags |= TRACE_FLAG_PREEMPT_RESCHED;
	/* There a task keeps its own count of soft interrupts. */
	if (ON_PREEMPT_RT || count & ~PREEMPT_MASK) {
		flags |= count & NMI_MASK ? TRACE_FLAG_NMI : 0;
		flags |= count & HARDIRQ_MASK ? TRACE_FLAG_HARDIRQ : 0;
		flags |= in_serving_softirq() ? TRACE_FLAG_SOFTIRQ : 0;
		flags |= softirq_count() >> (SOFTIRQ_SHIFT + 1) ? TRACE_FLAG_BH_OFF : 0;
	}
	/* Each has half of a byte. */
	if (unlikely((held | pinned) > 0xf)) {
		held = min(held, 0xfU);
		pinned = min(pinned, 0xfU);
	}
	record->flags = flags;
	record->preempt_count = held | pinned << 4;
}

/* @record has its own fields, @size bytes in all, and zeros for padding. */
notrace void persistent_hit_deliver(const struct persistent_junction *junction,
				    struct pt_regs *regs, struct trace_entry *record,
				    unsigned int size, u64 weight)
{
	struct perf_raw_frag trace __uninitialized;
	struct persistent_listener *listener;

	trace.data = record;
	trace.size = PERSISTENT_RECORD_SIZE(size);
	record->type = junction->type;
	record->pid = current->pid;
	describe_context(record, preempt_count() - probe_surplus_count(junction->call));

	hlist_for_each_entry_rcu_notrace(listener, &junction->listeners, node) {
		/* Pairs with persistent_listener_set(). */
		persistent_hear_t *hear = smp_load_acquire(&listener->hear);

		if (hear)
			hear(listener, regs, &trace, weight);
	}
}

/* It takes the place of perf's buffers, which are as large. Returns 0 or -ENOMEM. */
int persistent_scratch_get(void)
{
	if (!scratch_users)
		scratch = alloc_percpu_gfp(struct scratch, GFP_KERNEL | __GFP_NOWARN);
	if (!scratch)
		return -ENOMEM;
	scratch_users++;
	return 0;
}

void persistent_scratch_put(void)
{
	if (!--scratch_users)
		free_percpu(scratch);
}
