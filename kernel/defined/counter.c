// SPDX-License-Identifier: GPL-2.0
/*
 * Asking perf for a kernel counter, and giving it back.
 */
#include <linux/async.h>
#include <linux/rcupdate.h>

#include "defined/counter.h"
#include "defined/rate.h"
#include "defined/role.h"
#include "direct/junction.h"
#include "lib/error.h"

static void set_rate(const struct persistent_tap *tap, bool every_hit, struct perf_event_attr *attr)
{
	const struct persistent_defined *defined = defined_of(tap->event);

	if (every_hit) {
		attr->sample_period = 1;
	} else if (defined->freq || (!defined->period && !source_is_discrete(tap->source))) {
		attr->freq = 1;
		attr->sample_freq = defined->freq ?: PERSISTENT_DEFAULT_FREQ;
	} else {
		attr->sample_period = defined->period ?: 1;
	}
	/*
	 * With this bit, perf ignores a software event's period and makes one
	 * sample of each hit. Without it, a hit that counts for N, such as
	 * sched_stat_runtime's nanoseconds, makes N samples at period 1.
	 */
	if (attr->freq || attr->sample_period == 1)
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	if (attr->type == PERF_TYPE_TRACEPOINT)
		attr->sample_type |= PERF_SAMPLE_RAW;
	if (defined->callchain && !tap->is_mark) {
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
		attr->sample_max_stack = defined->max_stack;
	}
}

/* What perf would have been asked, had it made these records by itself. */
void persistent_counter_describe(const struct persistent_tap *tap, struct perf_event_attr *attr)
{
	bool every_hit = !tap_listed(tap) && (tap->is_mark || tap_is_trigger(tap));
	enum persistent_use use;

	for_each_trigger_use(use)
		every_hit |= tap_role(tap, use) && !tap_role(tap, use)->filter;
	*attr = tap->source->attr;
	attr->size = sizeof(*attr);
	if (tap->event->mode != PERSISTENT_MODE_COUNT)
		set_rate(tap, every_hit, attr);
}

/* Do its counters already call their handler for every hit, as one that selects needs? */
bool persistent_counter_takes_all(const struct persistent_tap *tap)
{
	return source_is_discrete(tap->source) && tap->event->mode != PERSISTENT_MODE_COUNT &&
	       !tap->paced;
}

static void fill_attr(const struct persistent_tap *tap, bool selects, struct perf_event_attr *attr)
{
	bool every_hit = selects && source_is_discrete(tap->source);

	*attr = tap->source->attr;
	if (tap->source->ops->attach)
		*attr = (struct perf_event_attr) {
			.type = PERF_TYPE_SOFTWARE,
			.config = PERF_COUNT_SW_DUMMY,
		};
	attr->size = sizeof(*attr);
	if (every_hit || tap->event->mode != PERSISTENT_MODE_COUNT)
		set_rate(tap, every_hit, attr);
	if (tap->steered) {
		attr->freq = 0;
		attr->sample_period = PERSISTENT_FIRST_PERIOD;
	}
	attr->disabled = 1;
	/* Otherwise x86 batches precise samples, and writes them past our handler. */
	attr->wakeup_events = 1;
}

/* As perf's tools do, go without exclude_guest where the PMU cannot tell guests apart. */
static struct perf_event *create_counter(const struct persistent_tap *tap,
					 struct perf_event_attr *attr, unsigned int cpu)
{
	struct perf_event *perf = perf_event_create_kernel_counter(attr, cpu, NULL, NULL, NULL);

	if ((perf != ERR_PTR(-EINVAL) && perf != ERR_PTR(-EOPNOTSUPP)) || !attr->exclude_guest ||
	    defined_of(tap->event)->has_attr)
		return perf;
	attr->exclude_guest = 0;
	perf = perf_event_create_kernel_counter(attr, cpu, NULL, NULL, NULL);
	if (!IS_ERR(perf))
		tap->source->attr.exclude_guest = 0;
	return perf;
}

/* A stopped counter with perf's own handler, for a tap that @selects or does not. */
struct perf_event *persistent_counter_open(const struct persistent_tap *tap, bool selects,
					   unsigned int cpu)
{
	bool is_placed = defined_of(tap->event)->has_cpus || tap->source->cpus;
	struct perf_event_attr attr;
	struct perf_event *perf;
	const struct pmu *pmu;
	int err = 0;

	fill_attr(tap, selects, &attr);
	perf = create_counter(tap, &attr, cpu);
	if (IS_ERR(perf))
		return perf;

	/* perf_event_open() checks the second. The third would be counted once for each CPU. */
	pmu = perf_lock_pmu(perf);
	if (!pmu)
		err = -ENOENT;
	else if (is_sampling_event(perf) && pmu->capabilities & PERF_PMU_CAP_NO_INTERRUPT)
		err = -EOPNOTSUPP;
	else if (perf->cpu != cpu || (perf_pmu_has_scope(pmu) && !is_placed))
		err = -EXDEV;
	perf_unlock_pmu(perf);
	if (!err)
		return perf;
	perf_event_release_kernel(perf);
	return ERR_PTR(err);
}

/* @err came from persistent_counter_open(). */
int persistent_counter_refuse(const struct persistent_tap *tap, unsigned int cpu, int err,
			      struct persistent_refusal *why)
{
	const struct persistent_source *source = tap->source;

	if (err == -ENOMEM)
		return persistent_refuse_nomem(why, source->word);
	if (err == -EXDEV)
		return persistent_refuse(why, -EINVAL, source->word,
					 "the PMU serves several CPUs at once; set cpus= to its cpumask");
	if (err == -ENOENT)
		return persistent_refuse(why, -ENODEV, source->word,
					 "no PMU of this machine has that event on CPU %u", cpu);
	if (source->attr.type == PERF_TYPE_BREAKPOINT && err == -ENOSPC)
		return persistent_refuse(why, err, source->word,
					 "CPU %u's breakpoints are all in use", cpu);
	if (source->attr.type == PERF_TYPE_BREAKPOINT && (err == -EINVAL || err == -EOPNOTSUPP))
		return persistent_refuse(why, -EINVAL, source->word,
					 "the CPU cannot watch that: check the access, the length, and that the address is a multiple of it");
	if (tap->event->mode != PERSISTENT_MODE_COUNT && !source_is_trace(source) &&
	    (err == -EINVAL || err == -EOPNOTSUPP))
		return persistent_refuse(why, -EOPNOTSUPP, source->word,
					 "the PMU cannot sample that event; it may take mode=count");
	return persistent_refuse(why, err == -EPERM ? -EOPNOTSUPP : err, source->word,
				 "perf refuses the source on CPU %u (%pe)", cpu, ERR_PTR(err));
}

/* With the largest tracepoint record, a sample is still far from perf's limit of 64K. */
#define MAX_STACK	1024

/* The CPU that we are on may be on its way down. */
static struct perf_event *create_anywhere(struct perf_event_attr *attr)
{
	struct perf_event *perf;

	while ((perf = perf_event_create_kernel_counter(attr, raw_smp_processor_id(), NULL, NULL,
							NULL)) == ERR_PTR(-ENODEV))
		msleep(20);
	return perf;
}

/* kernel.perf_event_max_stack is not exported, so search for it with a cheap counter. */
static int find_max_stack(u16 *max_stack)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_type = PERF_SAMPLE_CALLCHAIN,
		.sample_max_stack = PERF_MAX_STACK_DEPTH + 1,
		.disabled = 1,
	};
	u16 good = 0, bad = MAX_STACK + 1;

	while (bad - good > 1) {
		struct perf_event *perf = create_anywhere(&attr);

		if (IS_ERR(perf) && PTR_ERR(perf) != -EOVERFLOW)
			return PTR_ERR(perf);
		if (IS_ERR(perf)) {
			bad = attr.sample_max_stack;
		} else {
			good = attr.sample_max_stack;
			perf_event_release_kernel(perf);
		}
		/* Two tries find the usual value. */
		if (attr.sample_max_stack == PERF_MAX_STACK_DEPTH + 1 && !good)
			attr.sample_max_stack = PERF_MAX_STACK_DEPTH;
		else
			attr.sample_max_stack = (good + bad) / 2;
	}
	*max_stack = good;
	return 0;
}

/*
 * Its handler unwinds on any CPU, and changes nothing in it. So one serves a whole event,
 * even after perf has dropped it with its CPU. @max_stack gets the deepest chain that perf allows.
 */
struct perf_event *persistent_unwinder_open(u16 *max_stack)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_CALLCHAIN,
		.disabled = 1,
	};
	int err = find_max_stack(max_stack);

	attr.sample_max_stack = *max_stack;
	return err ? ERR_PTR(err) : create_anywhere(&attr);
}

static ASYNC_DOMAIN_EXCLUSIVE(releases);

static void release_perf(void *perf, async_cookie_t cookie)
{
	perf_event_release_kernel(perf);
}

/*
 * Each tracepoint's last user waits for a grace period, with tracing's global
 * mutex held: tens of seconds for a large set. Expediting them interrupts other
 * CPUs, but so does patching each tracepoint out.
 */
void persistent_counters_begin_release(void)
{
	rcu_expedite_gp();
}

/*
 * On PREEMPT_RT perf waits for a grace period for each counter, so let them share
 * those. A boot event can be refused before there is a workqueue to do that.
 * Accepts NULL.
 */
void persistent_counter_release(struct perf_event *perf)
{
	if (!perf)
		return;
	if (ON_PREEMPT_RT && system_state >= SYSTEM_RUNNING)
		async_schedule_domain(release_perf, perf, &releases);
	else
		perf_event_release_kernel(perf);
}

/* On return the counters are gone, and every handler that was under way has finished. */
void persistent_counters_end_release(void)
{
	if (ON_PREEMPT_RT)
		async_synchronize_full_domain(&releases);
	persistent_listeners_wait();
	synchronize_rcu();
	rcu_unexpedite_gp();
}
