// SPDX-License-Identifier: GPL-2.0
/*
 * Sampling a hardware event at a frequency, on a machine with nohz_full=.
 *
 * perf finds the period at each tick. So while any counter has a frequency, stopped
 * or on whichever CPU, it keeps the tick running on all. There we ask for a period,
 * and each sample corrects it. A work looks after the counters whose samples have
 * stopped coming, because their event has become rare.
 */
#include <linux/math64.h>
#include <linux/tick.h>

#include "defined/rate.h"
#include "lib/work.h"

/* With a period of 1, Intel's PMU would trace branches, and not count them. */
#define MIN_PERIOD	2
/* The most by which one step multiplies or divides a period. */
#define MAX_STEP	16
/* So that the estimate fits in 64 bits, whatever the counter reads. */
#define MAX_COUNTED	BIT_ULL(56)
#define OVERDUE		4

/* A clock's timer needs no steering, and discrete sources are paced hit by hit. */
bool persistent_rate_is_ours(const struct persistent_tap *tap)
{
	return tick_nohz_full_enabled() && tap->event->mode != PERSISTENT_MODE_COUNT &&
	       !defined_of(tap->event)->period && !source_is_discrete(tap->source) &&
	       tap->source->attr.type != PERF_TYPE_SOFTWARE;
}

static u64 interval_of(const struct persistent_defined *defined)
{
	return NSEC_PER_SEC / (defined->freq ?: PERSISTENT_DEFAULT_FREQ);
}

/*
 * In @perf's overflow handler, where perf_event_period() cannot be called. A PMU
 * loads the new period at its next overflow, as it does when perf steers.
 */
void persistent_rate_steer(struct persistent_counter *counter, struct perf_event *perf)
{
	u64 interval = interval_of(defined_of(counter->tap->event));
	u64 now = ktime_get_mono_fast_ns(), count = local64_read(&perf->count);
	struct persistent_rate *rate = &counter->rate;

	/* The count falls when hotplug has brought a new counter. */
	if (rate->time && count > rate->count) {
		u64 counted = min_t(u64, count - rate->count, MAX_COUNTED);
		u64 passed = max_t(s64, now - rate->time, interval / MAX_STEP);
		u64 fitting = mul_u64_u64_div_u64(counted, interval, passed);

		perf->hw.sample_period = max_t(u64, (3 * perf->hw.sample_period + fitting + 2) / 4,
					       MIN_PERIOD);
	}
	rate->count = count;
	WRITE_ONCE(rate->time, now);
}

/* This interrupts the counter's CPU, and drops the period that is under way. */
static void shorten(struct perf_event *perf)
{
	u64 old = READ_ONCE(perf->hw.sample_period);
	u64 period = rounddown_pow_of_two(max_t(u64, old / MAX_STEP, MIN_PERIOD));
	const struct pmu *pmu = perf_lock_pmu(perf);
	bool is_of_core = pmu && pmu->task_ctx_nr == perf_hw_context;

	perf_unlock_pmu(perf);
	/* Any other PMU may be revoked, and perf_event_period() does not check for that. */
	if (PERF_REVOKES && !is_of_core)
		return;
	/* A PMU may have a least period of its own. */
	while (period < old && perf_event_period(perf, period))
		period *= 2;
}

/* With @anew, the counters have just started, and none is late. False if there are none. */
static bool look(struct persistent_event *event, bool anew)
{
	const struct persistent_defined *defined = defined_of(event);
	s64 patience = max_t(u64, OVERDUE * interval_of(defined), NSEC_PER_SEC / 2);
	u64 now = ktime_get_mono_fast_ns();
	unsigned int cpu, i;
	bool any = false;

	lockdep_assert_held(&event->lock);
	for (i = 0; defined->enabled && i < event->nr_sources; i++) {
		const struct persistent_tap *tap = defined->taps[i];

		if (!tap->steered || !tap_is_live(tap))
			continue;
		any = true;
		for_each_furnished_cpu(cpu, event) {
			struct persistent_rate *rate = &tap->of_cpu[cpu]->rate;
			struct perf_event *perf = tap->of_cpu[cpu]->meter.perf;

			if (anew)
				rate->excused = now;
			if ((s64)(now - max(READ_ONCE(rate->time), rate->excused)) < patience ||
			    !perf || READ_ONCE(perf->state) != PERF_EVENT_STATE_ACTIVE)
				continue;
			shorten(perf);
			rate->excused = now;
		}
	}
	return any;
}

static void look_again(struct work_struct *work)
{
	struct persistent_rates *rates = container_of(work, typeof(*rates), work.work);
	bool goes_on = true;

	/* The lock's holder may be waiting for another work of this queue. */
	if (mutex_trylock(&rates->event->lock)) {
		goes_on = look(rates->event, false);
		mutex_unlock(&rates->event->lock);
	}
	if (goes_on)
		queue_delayed_work(persistent_wq, &rates->work, HZ);
}

void persistent_rates_init(struct persistent_event *event)
{
	struct persistent_rates *rates = &defined_of(event)->rates;

	rates->event = event;
	INIT_DELAYED_WORK(&rates->work, look_again);
}

/* Call this after counters have started. The work ends by itself when they have stopped. */
void persistent_rates_watch(struct persistent_event *event)
{
	if (look(event, true))
		queue_delayed_work(persistent_wq, &defined_of(event)->rates.work, HZ);
}

void persistent_rates_exit(struct persistent_event *event)
{
	cancel_delayed_work_sync(&defined_of(event)->rates.work);
}
