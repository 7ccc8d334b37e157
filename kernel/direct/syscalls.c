// SPDX-License-Identifier: GPL-2.0
/*
 * syscalls:sys_enter_* and sys_exit_*. These are no tracepoints: one probe on each of
 * the two raw ones finds the junction by the call's number, and makes its record.
 */
#include <linux/compat.h>
#include <linux/nospec.h>
#include <trace/syscall.h>

#include <asm/syscall.h>

#include "direct/hit.h"
#include "direct/syscalls.h"
#include "lib/tracepoint.h"

#define MAX_ARGUMENTS	6

/* @values are the arguments, or the result. One more makes room for perf's padding. */
struct record {
	struct trace_entry common;
	int number;
	u32 hole;
	unsigned long values[MAX_ARGUMENTS + 1];
};

/**
 * struct side - the entries, or the exits
 * @tracepoint: the raw one, or NULL if the kernel has none
 * @probe: ours on that
 * @users: how many of @junctions are set; @probe is registered while any is
 * @junctions: by number. One that is taken out lasts until the probe is known to be quiet.
 * @nr_values: in each one's records
 */
struct side {
	struct tracepoint *tracepoint;
	void *probe;
	unsigned int users;
	struct persistent_junction __rcu *junctions[NR_syscalls];
	u8 nr_values[NR_syscalls];
};

const struct persistent_class persistent_syscall_class;

static __always_inline void hit(const struct side *side, struct pt_regs *regs, const bool is_entry)
{
	unsigned int number = syscall_get_nr(current, regs), outer, nr_values;
	const struct persistent_junction *junction;
	struct record record __uninitialized;

	/* A 32-bit call has other numbers, and the kernel has no events for those. */
	if (number >= NR_syscalls || syscall_is_untraced_compat(regs))
		return;
	number = array_index_nospec(number, NR_syscalls);
	/* Under whichever kind of RCU the tracepoint uses. */
	junction = rcu_dereference_raw(side->junctions[number]);
	if (!junction || !persistent_hit_begin(junction, &outer))
		return;

	record.number = number;
	record.hole = 0;
	if (is_entry)
		syscall_get_arguments(current, regs, record.values);
	else
		record.values[0] = syscall_get_return_value(current, regs);
	nr_values = side->nr_values[number];
	record.values[nr_values] = 0;
	persistent_hit_deliver(junction, regs, &record.common,
			       offsetof(struct record, values) + nr_values * sizeof(long), 1);
	persistent_hit_end(outer);
}

static notrace void on_entry(void *side, struct pt_regs *regs, long number)
{
	hit(side, regs, true);
}

static notrace void on_exit(void *side, struct pt_regs *regs, long result)
{
	hit(side, regs, false);
}

static struct side entries = { .probe = on_entry };
static struct side exits = { .probe = on_exit };

static const struct syscall_metadata *metadata_of(const struct trace_event_call *call)
{
	return call->data;
}

static struct side *side_of(const struct trace_event_call *call)
{
	return metadata_of(call)->enter_event == call ? &entries : &exits;
}

static unsigned int nr_values_of(const struct trace_event_call *call)
{
	return side_of(call) == &entries ? metadata_of(call)->nb_args : 1;
}

/* Is @call a system call's, with nothing but what we would put in its records? */
bool persistent_syscall_fits(struct trace_event_call *call)
{
	const struct tracing_field *field;
	unsigned int nr = 0;

	/* Anybody can give a dynamic event that system's name. */
	if (call->flags & (TRACE_EVENT_FL_TRACEPOINT | TRACE_EVENT_FL_DYNAMIC) ||
	    strcmp(call->class->system, "syscalls") ||
	    (unsigned int)metadata_of(call)->syscall_nr >= NR_syscalls ||
	    nr_values_of(call) > MAX_ARGUMENTS || !side_of(call)->tracepoint)
		return false;
	/* Newer kernels add the strings that some arguments point to. */
	list_for_each_entry_reverse(field, trace_get_fields(call), link) {
		if (field->size != (nr ? sizeof(long) : sizeof(int)) ||
		    field->offset != offsetof(struct record, number) + nr * sizeof(long))
			return false;
		nr++;
	}
	return nr == 1 + nr_values_of(call);
}

/* Returns 0 or -ENOMEM. */
int persistent_syscall_add(struct persistent_junction *junction)
{
	unsigned int number = metadata_of(junction->call)->syscall_nr;
	struct side *side = side_of(junction->call);
	int err;

	if (!side->users) {
		err = tracepoint_probe_register(side->tracepoint, side->probe, side);
		if (err)
			return err;
	}
	side->users++;
	side->nr_values[number] = nr_values_of(junction->call);
	rcu_assign_pointer(side->junctions[number], junction);
	return 0;
}

void persistent_syscall_remove(struct persistent_junction *junction)
{
	struct side *side = side_of(junction->call);

	RCU_INIT_POINTER(side->junctions[metadata_of(junction->call)->syscall_nr], NULL);
	if (!--side->users)
		tracepoint_probe_unregister(side->tracepoint, side->probe, side);
}

void __init persistent_syscalls_init(void)
{
	entries.tracepoint = persistent_tracepoint_named("sys_enter");
	exits.tracepoint = persistent_tracepoint_named("sys_exit");
}
