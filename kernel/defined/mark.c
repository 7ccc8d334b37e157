// SPDX-License-Identifier: GPL-2.0
/*
 * A user's note among an event's records.
 *
 * A ring takes records only from its own CPU, and the user may be on one that has
 * none. So an interrupt writes the record, in the user's name.
 */
#include <linux/cpu.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "core/budget.h"
#include "defined/mark.h"
#include "defined/table.h"
#include "defined/tap.h"
#include "lib/cgroup.h"
#include "lib/error.h"
#include "ring/write.h"

struct marking {
	struct persistent_counter *counter;
	struct persistent_owner owner;
	struct perf_raw_frag trace;
	u64 time;
};

static int add_tap(struct persistent_event *event, struct persistent_refusal *why)
{
	struct persistent_defined *defined = defined_of(event);
	struct persistent_source *source = persistent_source_get_mark(why);
	struct persistent_table *table;
	struct persistent_tap *tap;
	size_t size;
	u64 cost;
	int err;

	if (IS_ERR(source))
		return PTR_ERR(source);
	cost = persistent_tap_cost(source, cpumask_weight(&defined->furnished));
	size = persistent_logbook_source_size(source->format, NULL);
	table = persistent_table_prepare(event, event->nr_sources + 1, event->name, why);
	err = PTR_ERR_OR_ZERO(table);
	if (!err && event->logbook.survives)
		err = persistent_logbook_make_room(event, size, event->name, why);
	err = err ?: persistent_budget_charge(event, cost, event->name, why);
	if (err)
		goto out_table;
	tap = persistent_tap_alloc(event, source, event->nr_sources);
	if (!tap) {
		err = persistent_refuse_nomem(why, event->name);
		goto out_charge;
	}

	tap->is_mark = true;
	persistent_table_commit(event, table);
	persistent_table_append(tap);
	defined->mark = tap;
	persistent_logbook_revise(event);
	return 0;

out_charge:
	persistent_budget_refund(event, cost);
out_table:
	persistent_logbook_drop_room(event);
	persistent_table_discard(event, table);
	persistent_source_put(source);
	return err;
}

static void write_here(void *data)
{
	struct marking *marking = data;
	struct persistent_counter *counter = marking->counter;

	marking->time = persistent_record_write_for(counter->ring, counter->source, &marking->owner,
						    0, &marking->trace);
	if (marking->time && marking->time != U64_MAX)
		local64_inc(&counter->meter.selected);
}

/* The hotplug lock is held, so nobody else writes to the ring of a CPU that is offline. */
static bool write_on(struct marking *marking, const struct persistent_tap *tap, unsigned int cpu)
{
	marking->counter = tap->of_cpu[cpu];
	do {
		if (smp_call_function_single(cpu, write_here, marking, true)) {
			local_irq_disable();
			write_here(marking);
			local_irq_enable();
		}
		cond_resched();
	} while (marking->time == U64_MAX);
	return marking->time;
}

/* The user's own CPU if it can be, and otherwise any whose ring has room. */
static bool write_somewhere(struct marking *marking, const struct persistent_event *event)
{
	const struct persistent_defined *defined = defined_of(event);
	unsigned int cpu = raw_smp_processor_id();
	bool done = false;

	cpus_read_lock();
	if (cpumask_test_cpu(cpu, &defined->furnished))
		done = write_on(marking, defined->mark, cpu);
	for_each_cpu_and(cpu, &defined->furnished, cpu_online_mask)
		done = done || write_on(marking, defined->mark, cpu);
	for_each_cpu(cpu, &defined->furnished)
		done = done || write_on(marking, defined->mark, cpu);
	cpus_read_unlock();
	return done;
}

static int check_state(struct persistent_event *event, struct persistent_refusal *why)
{
	if (event->mode == PERSISTENT_MODE_COUNT)
		return persistent_refuse(why, -EOPNOTSUPP, event->name,
					 "the event only counts, and has no records to mark");
	persistent_freeze_settle(event);
	if (event->freeze.frozen)
		return persistent_refuse(why, -EBUSY, event->name,
					 "the event is frozen, and takes no mark until it is started");
	if (!defined_of(event)->enabled)
		return persistent_refuse(why, -EBUSY, event->name,
					 "the event is stopped, and takes no mark until it is started");
	if (!event->producer->is_enabled(event))
		return persistent_refuse(why, -EBUSY, event->name,
					 "the event has stopped for good, since its processes have exited");
	return 0;
}

/* @text has been checked. */
int persistent_mark_write(struct persistent_event *event, const char *text, size_t length,
			  struct persistent_refusal *why)
{
	struct marking marking = { .owner.task = { .pid = current->tgid, .tid = current->pid } };
	struct persistent_defined *defined = defined_of(event);
	int err;

	lockdep_assert_held(&event->lock);
	marking.trace.data = kzalloc(PERSISTENT_MARK_RECORD_SIZE(length), GFP_KERNEL);
	if (!marking.trace.data)
		return persistent_refuse_nomem(why, event->name);
	err = check_state(event, why);
	if (!err && !defined->mark)
		err = add_tap(event, why);
	if (err)
		goto out;

	get_task_comm(marking.owner.task.comm, current);
	preempt_disable();
	marking.owner.cgroup = persistent_current_cgroup();
	preempt_enable();
	marking.trace.size = persistent_source_fill_mark(defined->mark->source, marking.trace.data,
							 text, length);
	/* A trigger may have fired since the check. */
	if (!write_somewhere(&marking, event))
		err = check_state(event, why) ?:
		      persistent_refuse(why, -ENOSPC, event->name,
					"the event's rings are full; clear it, or make them larger");
out:
	kfree(marking.trace.data);
	return err;
}
