// SPDX-License-Identifier: GPL-2.0
/*
 * Reading perf's counts with few interrupts. perf_event_read_value() sends one
 * for each running event.
 *
 * A discrete event adds to its count at each hit, and any event's times follow
 * from a clock, so those are read from here. A clock or a hardware counter adds
 * only when its CPU is asked. One interrupt then updates all that we have there,
 * of every event, and serves each reader that began before it.
 */
#include <linux/hashtable.h>
#include <linux/sched/clock.h>
#include <linux/smp.h>

#include "core/gauge.h"

/**
 * struct station - one CPU
 * @gauges: those of the events that are bound to it, and follow no task
 * @asked: the moment of its last interrupt
 */
struct station {
	struct hlist_head gauges;
	u64 asked;
};

/* Guards the next two. It is held across an interrupt, whose handler relies on that. */
static DEFINE_MUTEX(gauges_lock);
static DEFINE_PER_CPU(struct station, stations);
/* By the address of their perf event. */
static DEFINE_HASHTABLE(followers, 8);
static atomic64_t moment = ATOMIC64_INIT(1);

u64 persistent_gauge_now(void)
{
	return atomic64_read(&moment);
}

/* The kprobe and uprobe PMUs have types of their own. */
static bool lags(const struct perf_event *perf)
{
	return !perf->tp_event && !persistent_is_discrete(perf_event_type(perf), perf->attr.config);
}

/* Call this before the last one is released. @perf may be NULL. */
void persistent_gauge_set(struct persistent_gauge *gauge, struct perf_event *perf)
{
	if (perf && !lags(perf))
		perf = NULL;
	if (!perf && !gauge->perf)
		return;

	mutex_lock(&gauges_lock);
	hlist_del_init(&gauge->node);
	gauge->perf = perf;
	gauge->joined = persistent_gauge_now();
	gauge->cpu = perf && !perf->hw.target ? READ_ONCE(perf->cpu) : -1;
	if (gauge->cpu >= 0)
		hlist_add_head(&gauge->node, &per_cpu(stations, gauge->cpu).gauges);
	else if (perf)
		hash_add(followers, &gauge->node, (unsigned long)perf);
	mutex_unlock(&gauges_lock);
}

static bool is_counting_here(const struct perf_event *perf)
{
	return READ_ONCE(perf->state) == PERF_EVENT_STATE_ACTIVE &&
	       READ_ONCE(perf->oncpu) == smp_processor_id();
}

static bool is_followed(const struct perf_event *perf)
{
	const struct persistent_gauge *gauge;

	hash_for_each_possible(followers, gauge, node, (unsigned long)perf)
		if (gauge->perf == perf)
			return true;
	return false;
}

static void update_task(struct perf_event_context *ctx)
{
	struct perf_event *perf;

	raw_spin_lock(&ctx->lock);
	list_for_each_entry(perf, &ctx->event_list, event_entry)
		if (is_counting_here(perf) && is_followed(perf->parent ?: perf))
			perf->pmu->read(perf);
	raw_spin_unlock(&ctx->lock);
}

/* Interrupts are off, so what counts here goes on doing so, and keeps its context. */
static void update_here(void *unused)
{
	struct persistent_gauge *gauge;
	unsigned int i;

	hlist_for_each_entry(gauge, &this_cpu_ptr(&stations)->gauges, node) {
		struct perf_event *perf = gauge->perf;

		if (is_counting_here(perf)) {
			raw_spin_lock(&perf->ctx->lock);
			perf->pmu->read(perf);
			raw_spin_unlock(&perf->ctx->lock);
		}
		if (gauge->settle)
			gauge->settle(gauge);
	}

	rcu_read_lock();
	for (i = 0; i < PERF_TASK_CONTEXTS; i++) {
		struct perf_event_context *ctx = perf_task_context(current, i);

		if (ctx)
			update_task(ctx);
	}
	rcu_read_unlock();
}

/* If @cpu has gone offline, perf has updated its counts. */
static void ask(unsigned int cpu, u64 since)
{
	struct station *station = &per_cpu(stations, cpu);

	mutex_lock(&gauges_lock);
	if (station->asked <= since) {
		station->asked = atomic64_inc_return(&moment);
		smp_call_function_single(cpu, update_here, NULL, true);
	}
	mutex_unlock(&gauges_lock);
}

/* perf updates a count when it takes the event off a CPU. */
static void update(struct persistent_gauge *gauge, const struct perf_event *perf, u64 since)
{
	int cpu = READ_ONCE(perf->oncpu);

	/* A PMU that CPUs share has moved it. */
	if (gauge->cpu >= 0 && cpu >= 0 && cpu != gauge->cpu)
		persistent_gauge_set(gauge, gauge->perf);
	/* One that waits for the hardware may have had it earlier in this time slice. */
	if (gauge->settle && READ_ONCE(perf->state) == PERF_EVENT_STATE_INACTIVE)
		cpu = gauge->cpu;
	if (cpu >= 0)
		ask(cpu, max(since, gauge->joined));
}

/* perf's sums go up to the last change of state. A sibling runs only if its leader does. */
static u64 time_since_change(const struct perf_event *perf)
{
	int cpu = perf->oncpu >= 0 ? perf->oncpu : smp_processor_id();

	/* On its way to another context, it still has a stamp from the old one's clock. */
	if (!(perf->attach_state & PERF_ATTACH_CONTEXT) ||
	    perf->state < PERF_EVENT_STATE_INACTIVE ||
	    perf->group_leader->state < PERF_EVENT_STATE_INACTIVE)
		return 0;
	return max_t(s64, perf_event_time_at(perf, cpu_clock(cpu)) - perf->tstamp, 0);
}

static void add_sums(const struct perf_event *perf, u64 passed, struct persistent_count *total)
{
	total->enabled += perf->total_time_enabled + passed;
	total->running += perf->total_time_running +
			  (perf->state == PERF_EVENT_STATE_ACTIVE ? passed : 0);
}

/* perf may move an event to another context, and frees those by RCU. A revoked one has none. */
static void add_times(const struct perf_event *perf, struct persistent_count *total)
{
	struct perf_event_context *ctx;
	bool done = false;

	rcu_read_lock();
	while (!done && (ctx = READ_ONCE(perf->ctx))) {
		raw_spin_lock_irq(&ctx->lock);
		done = ctx == READ_ONCE(perf->ctx);
		if (done)
			add_sums(perf, time_since_change(perf), total);
		raw_spin_unlock_irq(&ctx->lock);
	}
	rcu_read_unlock();
	if (!done)
		add_sums(perf, 0, total);
}

static void add_one(struct persistent_gauge *gauge, const struct perf_event *perf, u64 since,
		    struct persistent_count *total)
{
	if (gauge->perf)
		update(gauge, perf, since);
	/* First: its lock waits for a CPU that is taking the event off, and so counting. */
	add_times(perf, total);
	total->value += local64_read(&perf->count) + atomic64_read(&perf->child_count);
	total->enabled += atomic64_read(&perf->child_total_time_enabled);
	total->running += atomic64_read(&perf->child_total_time_running);
}

/* What @perf and its inherited copies have counted, as of @since or later. */
struct persistent_count persistent_gauge_read(struct persistent_gauge *gauge,
					      struct perf_event *perf, u64 since)
{
	struct persistent_count total = {};
	const struct perf_event *child;

	mutex_lock(&perf->child_mutex);
	add_one(gauge, perf, since, &total);
	list_for_each_entry(child, &perf->child_list, child_list)
		add_one(gauge, child, since, &total);
	mutex_unlock(&perf->child_mutex);
	return total;
}
