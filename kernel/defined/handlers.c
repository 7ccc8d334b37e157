// SPDX-License-Identifier: GPL-2.0
/*
 * From a hit to its record. All this runs on the counter's CPU with preemption
 * off, in any context up to NMI, and may be interrupted by itself.
 *
 * A plain source leaves counting and the choice of samples to perf. One that
 * "selects" has perf deliver every hit, and does both here, after its filter and
 * scope: otherwise a period would count the hits that nobody wants. A direct
 * one is always counted here.
 */
#include <linux/jiffies.h>
#include <linux/math64.h>
#include <linux/tick.h>

#include "defined/handlers.h"
#include "defined/rate.h"
#include "defined/role.h"
#include "defined/scope.h"
#include "maps/watch.h"
#include "ring/write.h"
#include "snapshot/take.h"

/* hw.interrupts of a counter that perf has just throttled. */
#define THROTTLED	(~0ULL)
/* After this many intervals with no record, the rate has fallen. */
#define OVERDUE		4

/* @trace is a tracepoint's record, or NULL. Returns the sample's time, or 0. */
static __always_inline u64 write_sample(const struct persistent_counter *counter, u64 period,
					struct pt_regs *regs,
					const struct perf_callchain_entry *chain,
					const struct perf_raw_frag *trace)
{
	struct persistent_compact *ring = READ_ONCE(counter->ring);
	u64 time;

	if (chain && trace && period == 1)
		time = persistent_record_write_chain(ring, counter->source, regs, chain, trace);
	else
		time = persistent_record_write(ring, counter->source, period, regs, chain, trace);
	if (counter->lookout && time)
		persistent_watch_sample(counter->lookout, time);
	return time;
}

/*
 * perf's unwinder is not exported. Its own handler runs it, finds that the
 * counter has no buffer, and leaves the chain in the sample. That must be a
 * private one, because all listeners to a software event share theirs.
 */
static noinline u64 write_with_chain(const struct persistent_counter *counter,
				     struct perf_event *perf, u64 period, struct pt_regs *regs,
				     const struct perf_raw_frag *trace)
{
	static const struct perf_callchain_entry no_chain;
	struct perf_sample_data own __uninitialized;

	/* A direct hit can come while another's sample has its chain in this context's buffer. */
	if (!counter->meter.perf && perf_is_delivering())
		return write_sample(counter, period, regs, &no_chain, trace);
	perf_sample_data_init(&own, 0, period);
	counter->fill_sample(perf, &own, regs);
	return write_sample(counter, period, regs, own.callchain, trace);
}

/* @perf is @counter's own; or for a direct tap, the event's unwinder or NULL. */
static __always_inline u64 write_as_asked(const struct persistent_counter *counter,
					  struct perf_event *perf, u64 period, struct pt_regs *regs,
					  const struct perf_raw_frag *trace)
{
	if (perf && perf->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
		return write_with_chain(counter, perf, period, regs, trace);
	return write_sample(counter, period, regs, NULL, trace);
}

/* For other software events, @data->raw is whatever another listener left. */
static __always_inline const struct perf_raw_frag *
trace_of(const struct persistent_counter *counter, const struct perf_sample_data *data)
{
	return counter->is_trace ? &data->raw->frag : NULL;
}

static __always_inline void note_throttling(const struct perf_event *perf)
{
	const struct persistent_counter *counter = perf->overflow_handler_context;

	if (unlikely(perf->hw.interrupts == THROTTLED))
		local64_inc(&READ_ONCE(counter->ring)->throttled);
}

static void on_sample(struct perf_event *perf, struct perf_sample_data *data, struct pt_regs *regs)
{
	const struct persistent_counter *counter = perf->overflow_handler_context;

	note_throttling(perf);
	write_as_asked(counter, perf, data->period, regs, trace_of(counter, data));
}

/* For a tracepoint at period 1, which perf never throttles, and with no maps to keep. */
static notrace void on_hit(struct perf_event *perf, struct perf_sample_data *data,
			   struct pt_regs *regs)
{
	const struct persistent_counter *counter = perf->overflow_handler_context;

	if (likely(data->period == 1))
		persistent_record_write_hit(READ_ONCE(counter->ring), counter->source, regs,
					    &data->raw->frag);
	else
		on_sample(perf, data, regs);
}

static __always_inline bool passes(const struct persistent_tap *tap, enum persistent_use use,
				   const struct perf_raw_frag *trace)
{
	const struct persistent_role *role = rcu_dereference_sched(tap->roles[use]);

	if (!role)
		return false;
	return !role->filter || persistent_filter_matches(role->filter, trace ? trace->data : NULL,
							  trace ? trace->size : 0);
}

static __always_inline bool in_scope(const struct persistent_tap *tap,
				     const struct perf_raw_frag *trace)
{
	if (!tap->scope || persistent_scope_has_task(tap->scope, current))
		return true;
	return tap->subject_at && trace &&
	       persistent_scope_has_thread(tap->scope, *(pid_t *)(trace->data + tap->subject_at));
}

/* For a source that has no record, such as a clock. */
bool persistent_tap_wants_current(const struct persistent_tap *tap)
{
	return in_scope(tap, NULL) && passes(tap, PERSISTENT_RECORDS, NULL);
}

/* perf allows so many samples between two ticks, and with no tick any rate would reach that. */
static void renew_allowance(struct persistent_counter *counter, struct perf_event *perf)
{
	unsigned long now = jiffies;

	if (counter->rate.jiffy == now || perf->hw.interrupts == THROTTLED)
		return;
	counter->rate.jiffy = now;
	/* This sample has been tested already, against the last jiffy's count. */
	perf->hw.interrupts = 0;
}

/* A clock's timer makes a guest leave the CPU, and perf would not exclude that sample. */
static bool is_guest_time(const struct persistent_tap *tap)
{
	const struct perf_event_attr *attr = &tap->source->attr;

	return current->flags & PF_VCPU && attr->exclude_guest && attr->type == PERF_TYPE_SOFTWARE;
}

/*
 * For a clock or a hardware event. If its tap selects, the count is kept by time
 * slices, since a sample stands for more than one task's share.
 */
static void on_period(struct perf_event *perf, struct perf_sample_data *data,
		      struct pt_regs *regs)
{
	struct persistent_counter *counter = perf->overflow_handler_context;
	const struct persistent_tap *tap = counter->tap;

	note_throttling(perf);
	if (tick_nohz_full_enabled())
		renew_allowance(counter, perf);
	if (tap->steered)
		persistent_rate_steer(counter, perf);
	if (is_guest_time(tap) || (READ_ONCE(tap->selects) && !persistent_tap_wants_current(tap)))
		return;
	/* A precise event's PMU has unwound: @regs are the hit's, but the stack has moved since. */
	if (data->sample_flags & perf->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
		write_sample(counter, data->period, regs, data->callchain, NULL);
	else
		write_as_asked(counter, perf, data->period, regs, NULL);
}

/* By hits rather than by time, or the first hit after a pause would stand for the burst before. */
static void steer(struct persistent_pace *pace, u64 interval, u64 hits)
{
	u64 now = ktime_get_boot_fast_ns();
	u64 fitting = div64_u64(hits * interval, max_t(s64, now - pace->last, 1));

	WRITE_ONCE(pace->every, clamp(hits < pace->every ? fitting : (hits + fitting + 1) / 2,
				      1ULL, 2 * hits));
	pace->last = now;
	pace->overdue = jiffies + 1 + div_u64(OVERDUE * interval, TICK_NSEC);
}

/* Returns what this hit's record stands for, or 0 if it is to have none. */
static noinline u64 keep_pace(struct persistent_pace *pace, u64 interval, u64 weight)
{
	u64 hits;
	bool due;

	local64_add(weight, &pace->weight);
	do {
		hits = local64_read(&pace->hits);
		due = hits + 1 >= READ_ONCE(pace->every) ||
		      (interval && time_after(jiffies, pace->overdue));
	} while (local64_cmpxchg(&pace->hits, hits, due ? 0 : hits + 1) != hits);
	if (!due)
		return 0;
	if (interval)
		steer(pace, interval, hits + 1);
	return local64_xchg(&pace->weight, 0) ?: 1;
}

/* Returns false if the hit is no trigger's. */
static noinline bool fire(struct persistent_counter *counter, struct perf_event *perf, u64 weight,
			  struct pt_regs *regs, const struct perf_raw_frag *trace)
{
	bool freezes = passes(counter->tap, PERSISTENT_FREEZES, trace);
	bool snaps = passes(counter->tap, PERSISTENT_SNAPS, trace);
	struct persistent_event *event = counter->tap->event;
	u64 time;

	if (!freezes && !snaps)
		return false;
	local64_add(weight, &counter->meter.selected);
	if (freezes ? !persistent_freeze_claim(&event->freeze, counter->source) :
		      atomic_read(&event->freeze.fired))
		return true;

	/* A full ring in keep mode has no room even for this one. */
	time = write_as_asked(counter, perf, weight, regs, trace) ?: ktime_get_boot_fast_ns();
	if (snaps)
		persistent_snapshot_fire(event->snapshots, counter->source, time);
	if (freezes)
		persistent_freeze_fire(&event->freeze, counter->source, time);
	return true;
}

/* @weight is what the hit counts for: 1, but nanoseconds for sched_stat_runtime and its like. */
static __always_inline void select_hit(struct persistent_counter *counter, struct perf_event *perf,
				       u64 weight, struct pt_regs *regs,
				       const struct perf_raw_frag *trace)
{
	const struct persistent_tap *tap = counter->tap;

	if (unlikely(tap_is_trigger(tap)) && fire(counter, perf, weight, regs, trace))
		return;
	if (!in_scope(tap, trace) || !passes(tap, PERSISTENT_RECORDS, trace))
		return;
	local64_add(weight, &counter->meter.selected);
	/* A ring that is shut still admits the source that shut it. */
	if (!counter->ring || atomic_read(&tap->event->freeze.fired))
		return;
	if (tap->paced) {
		weight = keep_pace(&counter->pace, tap->interval, weight);
		if (!weight)
			return;
	}
	if (trace && weight == 1 && !counter->lookout)
		persistent_record_write_hit(READ_ONCE(counter->ring), counter->source, regs, trace);
	else
		write_as_asked(counter, perf, weight, regs, trace);
}

static notrace void on_selected_hit(struct perf_event *perf, struct perf_sample_data *data,
				    struct pt_regs *regs)
{
	struct persistent_counter *counter = perf->overflow_handler_context;

	select_hit(counter, perf, data->period, regs, trace_of(counter, data));
}

/* NULL on a CPU that the event leaves out, or that is new and still waits for its ring. */
static __always_inline struct persistent_counter *counter_here(const struct persistent_tap *tap)
{
	/* Pairs with the release in persistent_tap_install(). */
	struct persistent_counter *counter = smp_load_acquire(&tap->of_cpu[raw_smp_processor_id()]);

	/* Pairs with the release in persistent_furnish_cpu(). */
	if (counter && !smp_load_acquire(&counter->ring) &&
	    tap->event->mode != PERSISTENT_MODE_COUNT)
		return NULL;
	return counter;
}

static notrace void hear_selected(struct persistent_listener *listener, struct pt_regs *regs,
				  const struct perf_raw_frag *trace, u64 weight)
{
	const struct persistent_tap *tap = container_of(listener, typeof(*tap), listener);
	struct persistent_counter *counter = counter_here(tap);

	if (counter)
		select_hit(counter, defined_of(tap->event)->unwinder, weight, regs, trace);
}

/* For a tap that wants every hit, with no maps to keep. */
static notrace void hear(struct persistent_listener *listener, struct pt_regs *regs,
			 const struct perf_raw_frag *trace, u64 weight)
{
	const struct persistent_tap *tap = container_of(listener, typeof(*tap), listener);
	struct persistent_counter *counter = counter_here(tap);
	struct persistent_compact *ring;

	if (!counter)
		return;
	local64_add(weight, &counter->meter.selected);
	ring = READ_ONCE(counter->ring);
	if (!ring)
		return;
	if (likely(weight == 1))
		persistent_record_write_hit(ring, counter->source, regs, trace);
	else
		persistent_record_write(ring, counter->source, weight, regs, NULL, trace);
}

/* The dummy counter that has the event's state on this CPU, and perf's unwinder; or NULL. */
static struct perf_event *running_dummy(const struct persistent_tap *tap)
{
	unsigned int cpu = smp_processor_id();
	/* Pairs with the release in persistent_tap_install(). */
	const struct persistent_counter *counter = smp_load_acquire(&tap->of_cpu[cpu]);
	struct perf_event *perf = counter ? READ_ONCE(counter->meter.perf) : NULL;

	/* It is made active by an interrupt on this CPU, after it has its handler. */
	if (!perf || READ_ONCE(perf->state) != PERF_EVENT_STATE_ACTIVE)
		return NULL;
	barrier();
	return perf;
}

static void on_own_hit(struct persistent_hook *hook, struct pt_regs *regs, void *record,
		       unsigned int size)
{
	struct perf_event *perf = running_dummy(container_of(hook, struct persistent_tap, hook));
	const struct perf_raw_frag trace = { .data = record, .size = size };

	if (perf)
		select_hit(perf->overflow_handler_context, perf, 1, regs, &trace);
}

static bool listens(struct persistent_hook *hook)
{
	const struct persistent_tap *tap = container_of(hook, typeof(*tap), hook);
	bool yes;

	preempt_disable();
	yes = running_dummy(tap) && (tap_is_trigger(tap) || in_scope(tap, NULL));
	preempt_enable();
	return yes;
}

/* A process can join a cgroup at any time, but can never become another's heir. */
static bool wants_process(struct persistent_hook *hook)
{
	const struct persistent_tap *tap = container_of(hook, typeof(*tap), hook);

	if (!tap->scope || !persistent_scope_pid(tap->scope))
		return true;
	return !rcu_access_pointer(tap->roles[PERSISTENT_RECORDS]) || tap_is_trigger(tap) ||
	       persistent_scope_has_thread(tap->scope, current->tgid);
}

static bool covers(struct persistent_hook *hook, const struct task_struct *task)
{
	const struct persistent_tap *tap = container_of(hook, typeof(*tap), hook);
	struct persistent_scope *scope = defined_of(tap->event)->scope;
	bool yes;

	if (!scope)
		return true;
	preempt_disable();
	yes = persistent_scope_has_task(scope, task);
	preempt_enable();
	return yes;
}

static void on_overflow(struct persistent_hook *hook)
{
	atomic64_inc(&container_of(hook, struct persistent_tap, hook)->event->untracked_waits);
}

void persistent_handlers_init(struct persistent_tap *tap)
{
	tap->hook.wants = wants_process;
	tap->hook.listens = listens;
	tap->hook.covers = covers;
	tap->hook.overflow = on_overflow;
	tap->hook.hit = on_own_hit;
}

/* For its kernel counter, if that samples. */
perf_overflow_handler_t persistent_handler_for(const struct persistent_counter *counter)
{
	if (!source_is_discrete(counter->tap->source))
		return on_period;
	if (counter->tap->selects)
		return on_selected_hit;
	/* Call chains come with a lookout. */
	return counter->is_trace && !counter->lookout ? on_hit : on_sample;
}

/* For a tap that is direct. */
persistent_hear_t *persistent_hearer_for(const struct persistent_tap *tap)
{
	/* Call chains come with a watch. */
	return tap->selects || defined_of(tap->event)->watch ? hear_selected : hear;
}
