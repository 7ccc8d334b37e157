// SPDX-License-Identifier: GPL-2.0
/*
 * The count of a clock or a hardware event that has a scope or a filter.
 *
 * Its counter runs for the whole CPU. At each task switch, what it has counted
 * since the last one is kept if the task that leaves is wanted.
 */
#include <linux/smp.h>

#include "defined/handlers.h"
#include "defined/slices.h"
#include "lib/tracepoint.h"

/* Interrupts are off, so perf cannot stop the counter or free it meanwhile. */
static void end_slice(void *data)
{
	struct persistent_tap *tap = data;
	unsigned int cpu = smp_processor_id();
	/* Pairs with the release in persistent_tap_install(). */
	struct persistent_counter *counter = smp_load_acquire(&tap->of_cpu[cpu]);
	struct perf_event *perf;
	u64 now;

	/* Pairs with persistent_meter_select(), which follows the change of counter. */
	if (!counter || !smp_load_acquire(&counter->meter.selects))
		return;
	perf = READ_ONCE(counter->meter.perf);
	if (!perf)
		return;
	if (READ_ONCE(perf->state) == PERF_EVENT_STATE_ACTIVE && READ_ONCE(perf->oncpu) == cpu)
		perf->pmu->read(perf);
	now = local64_read(&perf->count);

	if (counter->sliced != perf || now < counter->slice_start)
		counter->slice_start = 0;
	if (now != counter->slice_start && persistent_tap_wants_current(tap))
		local64_add(now - counter->slice_start, &counter->meter.selected);
	counter->sliced = perf;
	counter->slice_start = now;
}

static void on_switch(void *tap, bool preempt, struct task_struct *prev, struct task_struct *next,
		      unsigned int prev_state)
{
	end_slice(tap);
}

/* It counts nothing on a CPU until the meter there selects. */
int persistent_slices_start(struct persistent_tap *tap, struct persistent_refusal *why)
{
	struct tracepoint *switches;

	if (tap->switches)
		return 0;
	switches = persistent_tracepoint_hook("sched_switch", on_switch, tap, tap->source->word,
					      why);
	if (IS_ERR(switches))
		return PTR_ERR(switches);
	tap->switches = switches;
	return 0;
}

void persistent_slices_stop(struct persistent_tap *tap)
{
	if (tap->switches)
		persistent_tracepoint_unhook(tap->switches, on_switch, tap);
	tap->switches = NULL;
}

/* Count the slice that is under way, which on a quiet CPU may be seconds long. */
void persistent_slices_settle_here(struct persistent_gauge *gauge)
{
	end_slice(container_of(gauge, struct persistent_counter, meter.gauge)->tap);
}

/* The same from elsewhere, after the counter has been started or stopped. */
void persistent_slices_settle(struct persistent_tap *tap, unsigned int cpu)
{
	if (tap->switches)
		smp_call_function_single(cpu, end_slice, tap, true);
}
