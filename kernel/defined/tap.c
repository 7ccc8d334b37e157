// SPDX-License-Identifier: GPL-2.0
/*
 * One source of an event: a kernel counter on each CPU, whose overflow handler
 * writes to that CPU's ring. A direct tap has one listener in place of those.
 *
 * What can fail is done by "prepare", and disturbs nothing: new counters wait,
 * stopped, as spares. "commit" trades them for the old ones, and "tidy" releases
 * whichever are then spare.
 */
#include <linux/slab.h>
#include <linux/smp.h>

#include "core/hotplug.h"
#include "defined/counter.h"
#include "defined/handlers.h"
#include "defined/listener.h"
#include "defined/rate.h"
#include "defined/role.h"
#include "defined/scope.h"
#include "defined/slices.h"
#include "defined/tap.h"
#include "direct/junction.h"
#include "lib/error.h"
#include "ring/compact.h"

#define MAX_TRIES	64

u64 persistent_tap_cost(const struct persistent_source *source, unsigned int nr_cpus)
{
	return source->cost + sizeof(struct persistent_tap) + nr_cpu_ids * sizeof(void *) +
	       nr_cpus * persistent_counter_cost(source);
}

/* Give @tap its part on @cpu, which has its ring, unless it has one. */
int persistent_tap_install(struct persistent_tap *tap, unsigned int cpu)
{
	const struct persistent_defined *defined = defined_of(tap->event);
	struct persistent_counter *counter;

	if (tap->of_cpu[cpu])
		return 0;
	counter = kzalloc_node(sizeof(*counter), GFP_KERNEL, cpu_to_node(cpu));
	if (!counter)
		return -ENOMEM;
	counter->ring = defined_ring(tap->event, cpu);
	counter->source = tap->index;
	counter->is_trace = source_is_trace(tap->source);
	counter->tap = tap;
	counter->lookout = defined->lookouts[cpu];
	if (defined->unwinder)
		counter->fill_sample = defined->unwinder->overflow_handler;
	counter->meter.selects = tap->selects || tap->is_mark || tap_is_direct(tap);
	counter->pace.every = defined->period ?: 1;
	counter->pace.overdue = jiffies;
	counter->meter.gauge.settle = persistent_slices_settle_here;
	/* Peeks, and the probes that are not perf's, may find it at once. */
	smp_store_release(&tap->of_cpu[cpu], counter);
	return 0;
}

/* Takes over @source, unless it returns NULL. The caller has charged persistent_tap_cost(). */
struct persistent_tap *persistent_tap_alloc(struct persistent_event *event,
					    struct persistent_source *source, unsigned int index)
{
	const struct persistent_defined *defined = defined_of(event);
	struct persistent_tap *tap = kvzalloc(struct_size(tap, of_cpu, nr_cpu_ids), GFP_KERNEL);
	unsigned int cpu;

	if (!tap)
		return NULL;
	tap->event = event;
	tap->source = source;
	tap->index = index;
	tap->scope = source->has_own_scope ? NULL : defined->scope;
	tap->paced = defined->freq || defined->period > 1;
	tap->interval = defined->freq ? NSEC_PER_SEC / defined->freq : 0;
	tap->steered = persistent_rate_is_ours(tap);
	persistent_handlers_init(tap);

	for_each_furnished_cpu(cpu, event) {
		if (persistent_tap_install(tap, cpu)) {
			tap->source = NULL;
			persistent_tap_free(tap);
			return NULL;
		}
	}
	return tap;
}

/* It has no kernel counter left, and no handler is running. */
void persistent_tap_free(struct persistent_tap *tap)
{
	enum persistent_use use;
	unsigned int cpu;

	persistent_listener_release(&tap->listener);
	for_each_possible_cpu(cpu)
		kfree(tap->of_cpu[cpu]);
	for_each_use(use)
		persistent_role_free(tap_role(tap, use));
	if (tap->source)
		persistent_source_put(tap->source);
	kvfree(tap);
}

static bool serves(const struct persistent_tap *tap, unsigned int cpu)
{
	return !tap->source->cpus || cpumask_test_cpu(cpu, tap->source->cpus);
}

/* With all its CPUs offline, perf has not yet had a chance to refuse the source. */
static int try_elsewhere(struct persistent_tap *tap, bool selects, struct persistent_refusal *why)
{
	unsigned int cpu = cpumask_any_and(cpu_online_mask, tap->source->cpus ?: cpu_online_mask);
	struct perf_event *perf;

	if (cpu >= nr_cpu_ids)
		return 0;
	perf = persistent_counter_open(tap, selects, cpu);
	if (IS_ERR(perf))
		return persistent_counter_refuse(tap, cpu, PTR_ERR(perf), why);
	perf_event_release_kernel(perf);
	return 0;
}

static int open_spares(struct persistent_tap *tap, bool selects, struct persistent_refusal *why)
{
	struct persistent_event *event = tap->event;
	bool tried = false;
	unsigned int cpu;

	if (tap->source->cpus && !cpumask_intersects(tap->source->cpus, &event->cpus))
		return persistent_refuse(why, -EINVAL, tap->source->word,
					 "its PMU counts only on CPUs %*pbl, which cpus= leaves out",
					 cpumask_pr_args(tap->source->cpus));
	for_each_furnished_cpu(cpu, event) {
		struct perf_event *perf;

		if (!cpumask_test_cpu(cpu, &event->online) || !serves(tap, cpu))
			continue;
		perf = persistent_counter_open(tap, selects, cpu);
		if (!IS_ERR(perf)) {
			tap->of_cpu[cpu]->spare = perf;
			tried = true;
		} else if (persistent_hotplug_stayed_up(event, cpu)) {
			return persistent_counter_refuse(tap, cpu, PTR_ERR(perf), why);
		}
	}
	return tried ? 0 : try_elsewhere(tap, selects, why);
}

/* Get ready to record, and to do so as a tap that @selects. persistent_tap_tidy() must follow. */
int persistent_tap_prepare(struct persistent_tap *tap, bool selects, struct persistent_refusal *why)
{
	struct persistent_source *source = tap->source;
	int err = 0;

	if (tap_is_direct(tap)) {
		if (persistent_listener_attach(&tap->listener, source->fields.call, source->class))
			err = persistent_refuse_nomem(why, source->word);
	} else if (!tap_is_live(tap) ||
		   (selects != tap->selects && !persistent_counter_takes_all(tap))) {
		err = open_spares(tap, selects, why);
	}
	if (!err && !source->fields.call)
		err = persistent_source_check_call(persistent_tap_tracepoint(tap), source->word,
						   why);
	if (!err && tap->scope && !tap_is_live(tap))
		tap->subject_at = persistent_scope_subject_at(tap->scope,
							      persistent_tap_tracepoint(tap));
	if (!err && selects && !source_is_discrete(source))
		err = persistent_slices_start(tap, why);
	if (!err && source->ops->attach && !tap->attached) {
		err = source->ops->attach(source, &tap->hook, why);
		tap->attached = !err;
	}
	return err;
}

/* The spare has never run, so its handler can be changed. */
static void use_spare(struct persistent_counter *counter)
{
	struct persistent_event *event = counter->tap->event;
	struct perf_event *perf = counter->spare;

	if (is_sampling_event(perf)) {
		counter->fill_sample = perf->overflow_handler;
		perf->overflow_handler_context = counter;
		perf->overflow_handler = persistent_handler_for(counter);
	}
	counter->spare = persistent_meter_replace(&counter->meter, event, perf);
	if (counter->tap->selects)
		persistent_meter_select(&counter->meter, event);
	if (defined_of(event)->enabled)
		perf_event_enable(perf);
}

static void start_selecting(struct persistent_counter *counter)
{
	struct perf_event *perf = counter->meter.perf;

	persistent_meter_select(&counter->meter, counter->tap->event);
	if (perf && persistent_counter_takes_all(counter->tap))
		WRITE_ONCE(perf->overflow_handler, persistent_handler_for(counter));
}

/* perf counts a hit before it reads the handler, and does both with preemption off. */
static void start_selecting_between_hits(void *counter)
{
	unsigned int held = preempt_count() & (PREEMPT_MASK | SOFTIRQ_MASK);

	if (held <= is_idle_task(current))
		start_selecting(counter);
}

/* On its own CPU if it can be, so that each hit is counted by one handler or the other. */
static void switch_to_selecting(struct persistent_counter *counter, unsigned int cpu)
{
	unsigned int tries;

	for (tries = 0; tries < MAX_TRIES && !counter->meter.selects; tries++) {
		/* Here there is no hit under way, though the call itself holds off preemption. */
		if (get_cpu() == cpu) {
			local_irq_disable();
			start_selecting(counter);
			local_irq_enable();
		} else {
			smp_call_function_single(cpu, start_selecting_between_hits, counter, true);
		}
		put_cpu();
	}
	if (!counter->meter.selects)
		start_selecting(counter);
}

/* @tap has been prepared, and has its new roles. */
void persistent_tap_commit(struct persistent_tap *tap, bool selects)
{
	unsigned int cpu;

	tap->selects = selects;
	if (tap_is_direct(tap)) {
		persistent_direct_run(tap, defined_of(tap->event)->enabled);
		return;
	}
	for_each_furnished_cpu(cpu, tap->event) {
		struct persistent_counter *counter = tap->of_cpu[cpu];

		if (counter->spare)
			use_spare(counter);
		else if (selects)
			switch_to_selecting(counter, cpu);
	}
}

/* The first step of a removal, before @tap loses its roles. */
void persistent_tap_shut(struct persistent_tap *tap)
{
	const struct persistent_source *source = tap->source;
	/* Only its counters hold a tracepoint given by number, and its records need that. */
	bool is_hold = source_is_trace(source) && !source->fields.call && !source->format;
	unsigned int cpu;

	if (tap_is_direct(tap))
		persistent_direct_run(tap, false);
	for_each_furnished_cpu(cpu, tap->event) {
		struct persistent_counter *counter = tap->of_cpu[cpu];

		if (!counter->meter.perf)
			continue;
		perf_event_disable(counter->meter.perf);
		persistent_slices_settle(tap, cpu);
		if (!is_hold)
			counter->spare = persistent_meter_replace(&counter->meter, tap->event,
								  NULL);
	}
}

static void unhook(struct persistent_tap *tap)
{
	persistent_slices_stop(tap);
	if (tap->attached)
		tap->source->ops->detach(tap->source);
	tap->attached = false;
}

/*
 * Let go of what @tap does not need as it now is. Call this, and the next, between
 * persistent_counters_begin_release() and persistent_counters_end_release().
 */
void persistent_tap_tidy(struct persistent_tap *tap)
{
	unsigned int cpu;

	if (!tap_is_live(tap))
		persistent_listener_detach(&tap->listener);
	if (!tap_is_live(tap) || !tap->selects)
		unhook(tap);
	for_each_furnished_cpu(cpu, tap->event) {
		persistent_counter_release(tap->of_cpu[cpu]->spare);
		tap->of_cpu[cpu]->spare = NULL;
	}
}

/* The event is going, and nobody reads its counts any more. */
void persistent_tap_close(struct persistent_tap *tap)
{
	unsigned int cpu;

	persistent_listener_detach(&tap->listener);
	unhook(tap);
	for_each_furnished_cpu(cpu, tap->event) {
		persistent_gauge_set(&tap->of_cpu[cpu]->meter.gauge, NULL);
		persistent_counter_release(tap->of_cpu[cpu]->meter.perf);
	}
}

/* perf has dropped @cpu's counter. The old one is left as the spare. */
int persistent_tap_reopen(struct persistent_tap *tap, unsigned int cpu,
			  struct persistent_refusal *why)
{
	struct persistent_counter *counter = tap->of_cpu[cpu];
	struct persistent_meter *meter = &counter->meter;
	struct perf_event *perf;

	if (tap_is_direct(tap))
		persistent_direct_settle(tap, cpu);
	if (tap_is_direct(tap) || !tap_is_live(tap) || !serves(tap, cpu))
		return 0;
	/* A dead breakpoint still has its slot, and a CPU has few. */
	if (meter->perf && meter->perf->attr.type == PERF_TYPE_BREAKPOINT)
		perf_event_release_kernel(persistent_meter_replace(meter, tap->event, NULL));
	/* A PMU that has gone may have left its number to another. */
	if (meter->perf && perf_event_is_revoked(meter->perf))
		perf = ERR_PTR(-ENOENT);
	else
		perf = persistent_counter_open(tap, tap->selects, cpu);

	/* A shared PMU has moved the old counter to another CPU, alive. */
	if (meter->perf && perf == ERR_PTR(-EXDEV))
		return 0;
	if (IS_ERR(perf))
		return persistent_counter_refuse(tap, cpu, PTR_ERR(perf), why);
	counter->spare = perf;
	use_spare(counter);
	return 0;
}

/* It is held for as long as the event lasts, if @tap has been committed. Else NULL. */
struct trace_event_call *persistent_tap_tracepoint(const struct persistent_tap *tap)
{
	unsigned int cpu;

	if (!source_is_trace(tap->source) || tap->source->format)
		return NULL;
	if (tap->source->fields.call)
		return tap->source->fields.call;
	for_each_furnished_cpu(cpu, tap->event) {
		const struct perf_event *perf =
			tap->of_cpu[cpu]->meter.perf ?: tap->of_cpu[cpu]->spare;

		if (perf)
			return perf->tp_event;
	}
	return NULL;
}
