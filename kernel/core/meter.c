// SPDX-License-Identifier: GPL-2.0
/*
 * Counting across hotplug and clears. perf's own counts are never reset,
 * because those of an adopted event are also its opener's.
 */
#include "core/event.h"
#include "core/meter.h"

/* What the perf events have counted, as far as that is wanted. */
static struct persistent_count read_perf(struct persistent_meter *meter, u64 since)
{
	struct persistent_count now = {};

	if (meter->perf)
		now = persistent_gauge_read(&meter->gauge, meter->perf, since);
	now.value = (meter->selects ? 0 : now.value) + meter->carried.value;
	now.enabled += meter->carried.enabled;
	now.running += meter->carried.running;
	return now;
}

static struct persistent_count read_total(struct persistent_meter *meter, u64 since)
{
	struct persistent_count now = read_perf(meter, since);

	now.value += local64_read(&meter->selected);
	return now;
}

/* Add the count since the last clear to @total. */
void persistent_meter_add(struct persistent_meter *meter, u64 since, struct persistent_count *total)
{
	struct persistent_count now = read_total(meter, since);

	/* The opener of an adopted event may have reset it. */
	total->value += now.value - (now.value < meter->zero.value ? 0 : meter->zero.value);
	/* perf deducts a guest's time only once that has left the CPU. */
	total->enabled += now.enabled - min(now.enabled, meter->zero.enabled);
	total->running += now.running - min(now.running, meter->zero.running);
}

void persistent_meter_zero(struct persistent_meter *meter, struct persistent_event *event,
			   u64 since)
{
	struct persistent_count now = read_total(meter, since);

	lockdep_assert_held(&event->lock);
	event->count_zero += now.value - meter->zero.value;
	meter->zero = now;
}

/* Go on counting with @perf. Returns its predecessor, stopped, or NULL. */
struct perf_event *persistent_meter_replace(struct persistent_meter *meter,
					    struct persistent_event *event,
					    struct perf_event *perf)
{
	struct perf_event *old = meter->perf;
	struct persistent_count total;

	lockdep_assert_held(&event->lock);
	/* It is still alive if the CPU's way down was aborted. */
	if (old)
		perf_event_disable(old);
	total = read_perf(meter, persistent_gauge_now());
	persistent_gauge_set(&meter->gauge, perf);

	raw_spin_lock_irq(&event->count_lock);
	meter->carried = total;
	WRITE_ONCE(meter->perf, perf);
	raw_spin_unlock_irq(&event->count_lock);
	return old;
}

/* From now on, and for good, go by @selected. If the counter runs, call this on its CPU. */
void persistent_meter_select(struct persistent_meter *meter, struct persistent_event *event)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&event->count_lock, flags);
	if (meter->perf && !meter->selects)
		meter->carried.value += local64_read(&meter->perf->count);
	/* Whoever sees this without the lock sees the counter that it applies to. */
	smp_store_release(&meter->selects, true);
	raw_spin_unlock_irqrestore(&event->count_lock, flags);
}

/* The total since creation, without asking the PMU or looking at live children. */
u64 persistent_meter_peek(const struct persistent_meter *meter)
{
	u64 total = meter->carried.value + local64_read(&meter->selected);
	struct perf_event *perf = meter->perf;

	if (!perf || meter->selects)
		return total;
	return total + local64_read(&perf->count) + atomic64_read(&perf->child_count);
}
