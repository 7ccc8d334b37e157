/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_DIRECT_HIT_H
#define _PERSISTENT_DIRECT_HIT_H

#include <linux/percpu.h>
#include <linux/perf_event.h>
#include <linux/trace_events.h>

struct persistent_class;
struct persistent_listener;

/* A larger record would be a burden on the stack of whatever hit the tracepoint. */
#define PERSISTENT_MAX_STACKED		192
/* perf pads a record so that it ends on a word when its u32 size goes before it. */
#define PERSISTENT_RECORD_SIZE(size)	(ALIGN((size) + sizeof(u32), sizeof(u64)) - sizeof(u32))
#define PERSISTENT_RECORD_WORDS(size)	DIV_ROUND_UP((size) + sizeof(u32), sizeof(u64))

/*
 * Takes a hit, in any context up to NMI and with preemption off. @regs has only what
 * perf_fetch_caller_regs() sets. @weight is what perf would count the hit for.
 */
typedef void persistent_hear_t(struct persistent_listener *listener, struct pt_regs *regs,
			       const struct perf_raw_frag *trace, u64 weight);

/**
 * struct persistent_listener - one user of a tracepoint's hits
 * @node: in its junction's list while it is attached
 * @hear: NULL while it is stopped
 * @junction: held from the first attempt to attach it until its release
 */
struct persistent_listener {
	struct hlist_node node;
	persistent_hear_t *hear;
	struct persistent_junction *junction;
};

/**
 * struct persistent_junction - where a tracepoint's probe meets its listeners
 * @listeners: walked with preemption off. The probe is registered while there are any.
 * @running: how many of them are not stopped
 * @type: the tracepoint's id
 * @call: the tracepoint, which each holder of a reference holds too
 * @class: its probe
 * @refs: the listeners that point here
 * @node: in the table of all
 *
 * direct/junction.c has the lock.
 */
struct persistent_junction {
	struct hlist_head listeners;
	atomic_t running;
	u16 type;
	struct trace_event_call *call;
	const struct persistent_class *class;
	unsigned int refs;
	struct hlist_node node;
};

#define PERSISTENT_HIT_BUSY	1
/* As if in an NMI, so that no hit can be taken for an interruption. */
#define PERSISTENT_HIT_DOWN	NMI_MASK

/* The preempt count of the innermost probe under way, with _BUSY; or else 0 or _DOWN. */
DECLARE_PER_CPU(unsigned int, persistent_hit_context);

bool persistent_hit_interrupts(unsigned int outer);

/* @outer came from persistent_hit_begin(). */
static __always_inline void persistent_hit_end(unsigned int outer)
{
	barrier();
	raw_cpu_write(persistent_hit_context, outer);
	if (PROBES_ARE_PREEMPTIBLE)
		preempt_enable_notrace();
}

/*
 * Is there a record to make? Not for a hit that a probe of ours has itself caused, which
 * could go on for ever. perf and ftrace pass over those too.
 */
static __always_inline bool persistent_hit_begin(const struct persistent_junction *junction,
						 unsigned int *outer)
{
	if (!atomic_read(&junction->running))
		return false;
	if (PROBES_ARE_PREEMPTIBLE)
		preempt_disable_notrace();
	/* An interruption leaves it as it found it, so this needs no atomic. */
	*outer = raw_cpu_read(persistent_hit_context);
	if (unlikely(*outer) && !persistent_hit_interrupts(*outer)) {
		persistent_hit_end(*outer);
		return false;
	}
	raw_cpu_write(persistent_hit_context, preempt_count() | PERSISTENT_HIT_BUSY);
	barrier();
	return true;
}

/*
 * Zero a record's @fixed part, and the padding after its @size. An assignment may skip
 * holes and the ends of arrays. The compiler drops the stores that it then overwrites.
 */
static __always_inline void persistent_hit_wipe(void *record, const size_t fixed, size_t size)
{
	u64 *words = record;
	size_t i;

	words[PERSISTENT_RECORD_WORDS(size) - 1] = 0;
	words[PERSISTENT_RECORD_WORDS(size) - 2] = 0;
	_Pragma("GCC unroll 24")
	for (i = 1; i < DIV_ROUND_UP(fixed, sizeof(u64)); i++)
		words[i] = 0;
}

void *persistent_hit_scratch(unsigned int size);
void persistent_hit_deliver(const struct persistent_junction *junction, struct pt_regs *regs,
			    struct trace_entry *record, unsigned int size, u64 weight);

/* The caller serializes these two. */
int persistent_scratch_get(void);
void persistent_scratch_put(void);

#endif /* _PERSISTENT_DIRECT_HIT_H */
