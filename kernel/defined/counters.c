// SPDX-License-Identifier: GPL-2.0
/*
 * The producer for definitions: a kernel counter for each source on each CPU,
 * whose overflow handler writes to that CPU's ring.
 */
#include <linux/async.h>
#include <linux/cred.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>
#include <linux/trace_events.h>

#include "core/budget.h"
#include "core/event.h"
#include "core/hotplug.h"
#include "core/registry.h"
#include "defined/counters.h"
#include "defined/definition.h"
#include "lib/access.h"
#include "lib/error.h"
#include "maps/watch.h"
#include "pmu/pmu.h"
#include "read/sample.h"
#include "ring/expand.h"
#include "ring/write.h"

/* Prime, so that sampling does not fall into step with the tick. */
#define DEFAULT_FREQ	997
/* hw.interrupts of a counter that perf has just throttled. */
#define THROTTLED	(~0ULL)
#define MIN_MAPS	SZ_64K

/**
 * struct counter - one source on one CPU
 * @meter: its kernel counter, which is NULL until the CPU has been online
 * @retired: the one that has just been replaced
 * @ring: where the samples go
 * @lookout: is told of each stored sample, or is NULL
 * @freeze: what the source freezes, or NULL
 * @fill_sample: perf's own overflow handler
 * @source: the source's index
 * @is_trace: its samples have a tracepoint's record
 */
struct counter {
	struct persistent_meter meter;
	struct perf_event *retired;
	struct persistent_compact *ring;
	struct persistent_lookout *lookout;
	struct persistent_freeze *freeze;
	perf_overflow_handler_t fill_sample;
	u16 source;
	bool is_trace;
};

/**
 * struct counters - an event's private data, guarded by its lock
 * @def: its definition, which is constant
 * @sources: what the event shows of that
 * @enabled: whether the counters run
 * @max_stack: the deepest call chain that perf lets us ask for
 * @of_cpu: each CPU's counters, in the sources' order; NULL for an absent CPU
 */
struct counters {
	struct persistent_definition *def;
	struct persistent_event_source *sources;
	bool enabled;
	u16 max_stack;
	struct counter *of_cpu[];
};

static const struct persistent_definition *def_of(const struct persistent_event *event)
{
	const struct counters *counters = event->private;

	return counters->def;
}

static __always_inline u64 write_sample(const struct perf_event *perf,
					const struct perf_sample_data *data, struct pt_regs *regs,
					const struct perf_callchain_entry *chain)
{
	const struct counter *counter = perf->overflow_handler_context;
	u64 time;

	if (unlikely(perf->hw.interrupts == THROTTLED))
		local64_inc(&counter->ring->throttled);
	/* For other software events, @data->raw is whatever another listener left. */
	time = persistent_record_write(counter->ring, counter->source, data->period, regs, chain,
				       counter->is_trace ? &data->raw->frag : NULL);
	if (counter->lookout && time)
		persistent_watch_sample(counter->lookout, time);
	return time;
}

/*
 * perf's unwinder is not exported. Its own handler runs it, finds that the
 * counter has no buffer, and leaves the chain in the sample. That must be a
 * private one, because all listeners to a software event share @data.
 */
static __always_inline u64 write_with_chain(struct perf_event *perf,
					    const struct perf_sample_data *data,
					    struct pt_regs *regs)
{
	const struct counter *counter = perf->overflow_handler_context;
	struct perf_sample_data own;

	perf_sample_data_init(&own, 0, data->period);
	counter->fill_sample(perf, &own, regs);
	return write_sample(perf, data, regs, own.callchain);
}

static void on_sample(struct perf_event *perf, struct perf_sample_data *data, struct pt_regs *regs)
{
	write_sample(perf, data, regs, NULL);
}

/* For a tracepoint at period 1, which perf never throttles, and with no maps to keep. */
static notrace void on_hit(struct perf_event *perf, struct perf_sample_data *data,
			   struct pt_regs *regs)
{
	const struct counter *counter = perf->overflow_handler_context;

	if (likely(data->period == 1))
		persistent_record_write_hit(counter->ring, counter->source, regs, &data->raw->frag);
	else
		on_sample(perf, data, regs);
}

static void on_sample_with_chain(struct perf_event *perf, struct perf_sample_data *data,
				 struct pt_regs *regs)
{
	write_with_chain(perf, data, regs);
}

static void on_trigger(struct perf_event *perf, struct perf_sample_data *data, struct pt_regs *regs)
{
	const struct counter *counter = perf->overflow_handler_context;
	u64 time;

	if (!persistent_freeze_claim(counter->freeze, counter->source))
		return;
	if (perf->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
		time = write_with_chain(perf, data, regs);
	else
		time = write_sample(perf, data, regs, NULL);
	/* A full ring in keep mode has no room even for this one. */
	persistent_freeze_fire(counter->freeze, counter->source, time ?: ktime_get_boot_fast_ns());
}

static void fill_attr(const struct persistent_event *event, unsigned int index,
		      struct perf_event_attr *attr)
{
	const struct persistent_definition *def = def_of(event);
	const struct persistent_source *source = &def->sources[index];
	const struct counters *counters = event->private;

	*attr = def->attr && !index ? *def->attr : (struct perf_event_attr) {};
	attr->size = sizeof(*attr);
	attr->type = source->type;
	attr->config = source->config;
	if (def->mode == PERSISTENT_MODE_COUNT)
		return;

	if (source->trigger) {
		attr->sample_period = 1;
	} else if (def->freq ||
		   (!def->period && !persistent_is_discrete(source->type, source->config))) {
		attr->freq = 1;
		attr->sample_freq = def->freq ?: DEFAULT_FREQ;
	} else {
		attr->sample_period = def->period ?: 1;
	}
	/*
	 * With this bit, perf ignores a software event's period and makes one
	 * sample of each hit. Without it, a hit that counts for N, such as
	 * sched_stat_runtime's nanoseconds, makes N samples at period 1.
	 */
	if (attr->freq || attr->sample_period == 1)
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	if (source->type == PERF_TYPE_TRACEPOINT)
		attr->sample_type |= PERF_SAMPLE_RAW;
	if (def->callchain) {
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
		attr->sample_max_stack = counters->max_stack;
	}
}

/* A stopped counter with perf's own handler. */
static struct perf_event *open_counter(const struct persistent_event *event, unsigned int index,
				       unsigned int cpu)
{
	struct perf_event_attr attr;
	struct perf_event *perf;
	const struct pmu *pmu;
	int err = 0;

	fill_attr(event, index, &attr);
	attr.disabled = 1;
	/* Otherwise x86 batches precise samples, and writes them past our handler. */
	attr.wakeup_events = 1;
	perf = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	if (IS_ERR(perf))
		return perf;

	/* perf_event_open() checks the second. The third would be counted once for each CPU. */
	pmu = perf_lock_pmu(perf);
	if (!pmu)
		err = -ENOENT;
	else if (is_sampling_event(perf) && pmu->capabilities & PERF_PMU_CAP_NO_INTERRUPT)
		err = -EOPNOTSUPP;
	else if (perf->cpu != cpu ||
		 (perf_pmu_has_scope(pmu) && cpumask_empty(def_of(event)->cpus)))
		err = -EXDEV;
	perf_unlock_pmu(perf);
	if (!err)
		return perf;
	perf_event_release_kernel(perf);
	return ERR_PTR(err);
}

/* kernel.perf_event_max_stack is not exported, so search for it with a cheap counter. */
static u16 find_max_stack(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_type = PERF_SAMPLE_CALLCHAIN,
		.sample_max_stack = PERF_MAX_STACK_DEPTH,
		.disabled = 1,
	};
	u16 good = 0, bad = PERF_MAX_STACK_DEPTH + 1;

	while (bad - good > 1) {
		struct perf_event *perf;

		perf = perf_event_create_kernel_counter(&attr, raw_smp_processor_id(), NULL, NULL,
							NULL);
		if (perf == ERR_PTR(-EOVERFLOW))
			bad = attr.sample_max_stack;
		else
			good = attr.sample_max_stack;
		if (!IS_ERR(perf))
			perf_event_release_kernel(perf);
		attr.sample_max_stack = (good + bad) / 2;
	}
	return good;
}

static int refuse_counter(const struct persistent_event *event, unsigned int index,
			  unsigned int cpu, int err, struct persistent_refusal *why)
{
	const struct persistent_source *source = &def_of(event)->sources[index];

	if (err == -ENOMEM)
		return persistent_refuse_nomem(why, source->name);
	if (err == -EXDEV)
		return persistent_refuse(why, -EINVAL, source->name,
					 "the PMU serves several CPUs at once; set cpus= to its cpumask");
	if (err == -ENOENT)
		return persistent_refuse(why, -ENODEV, source->name,
					 "no PMU of this machine has that event on CPU %u", cpu);
	if (event->mode != PERSISTENT_MODE_COUNT && source->type != PERF_TYPE_TRACEPOINT &&
	    (err == -EINVAL || err == -EOPNOTSUPP))
		return persistent_refuse(why, -EOPNOTSUPP, source->name,
					 "the PMU cannot sample that event; it may take mode=count");
	return persistent_refuse(why, err == -EPERM ? -EOPNOTSUPP : err, source->name,
				 "perf refuses the source on CPU %u (%pe)", cpu, ERR_PTR(err));
}

/* @perf has never run, so its handler can be changed. */
static void take_samples(struct counter *counter, struct perf_event *perf)
{
	counter->fill_sample = perf->overflow_handler;
	perf->overflow_handler_context = counter;
	if (counter->freeze)
		perf->overflow_handler = on_trigger;
	else if (perf->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
		perf->overflow_handler = on_sample_with_chain;
	else if (counter->is_trace && !counter->lookout && !perf->attr.freq &&
		 perf->attr.sample_period == 1)
		perf->overflow_handler = on_hit;
	else
		perf->overflow_handler = on_sample;
}

static bool samples_user_space(const struct persistent_source *source)
{
	if (source->type == PERF_TYPE_TRACEPOINT)
		return source->trace && source->trace->event_call->flags & TRACE_EVENT_FL_UPROBE;
	return source->type != PERF_TYPE_SOFTWARE ||
	       (source->config != PERF_COUNT_SW_CONTEXT_SWITCHES &&
		source->config != PERF_COUNT_SW_CPU_MIGRATIONS);
}

static bool needs_maps(const struct persistent_definition *def)
{
	unsigned int i;

	for (i = 0; def->size && i < def->nr_sources; i++)
		if (def->callchain || samples_user_space(&def->sources[i]))
			return true;
	return false;
}

static u64 cpu_cost(const struct persistent_event *event)
{
	return event->nr_sources * (sizeof(struct counter) + sizeof(struct perf_event)) +
	       (event->buffer_size ? persistent_ring_cost(event->buffer_size) : 0) +
	       (event->watch ? persistent_watch_cpu_cost() : 0);
}

/* The caller has charged cpu_cost(). */
static int alloc_cpu(struct persistent_event *event, unsigned int cpu,
		     struct persistent_refusal *why)
{
	struct counters *counters = event->private;
	struct persistent_compact *ring = NULL;
	struct persistent_lookout *lookout = NULL;
	struct counter *set;
	unsigned int i;

	if (event->watch) {
		lookout = persistent_watch_add_cpu(event->watch, cpu);
		if (!lookout)
			return persistent_refuse_nomem(why, event->name);
	}
	set = kvzalloc_node(array_size(event->nr_sources, sizeof(*set)), GFP_KERNEL,
			    cpu_to_node(cpu));
	if (set && event->buffer_size)
		ring = persistent_compact_alloc(cpu, event->buffer_size,
						event->mode == PERSISTENT_MODE_KEEP,
						&event->notify.wakeup, &event->freeze.fired);
	if (!set || (event->buffer_size && !ring)) {
		kvfree(set);
		return persistent_refuse_nomem(why, def_of(event)->size_word);
	}

	for (i = 0; i < event->nr_sources; i++) {
		set[i].ring = ring;
		set[i].lookout = lookout;
		set[i].freeze = def_of(event)->sources[i].trigger ? &event->freeze : NULL;
		set[i].source = i;
		set[i].is_trace = def_of(event)->sources[i].type == PERF_TYPE_TRACEPOINT;
	}
	raw_spin_lock_irq(&event->count_lock);
	counters->of_cpu[cpu] = set;
	raw_spin_unlock_irq(&event->count_lock);
	rcu_assign_pointer(event->rings[cpu], ring ? &ring->ring : NULL);
	return 0;
}

/* Give @cpu new counters. A source that fails does not hold up the others. */
static int open_cpu(struct persistent_event *event, unsigned int cpu,
		    struct persistent_refusal *why)
{
	struct counters *counters = event->private;
	struct counter *set = counters->of_cpu[cpu];
	unsigned int i;
	int err = 0;

	for (i = 0; i < event->nr_sources; i++) {
		struct perf_event *perf;

		/* A dead breakpoint still has its slot, and a CPU has few. */
		if (set[i].meter.perf && set[i].meter.perf->attr.type == PERF_TYPE_BREAKPOINT)
			perf_event_release_kernel(persistent_meter_replace(&set[i].meter, event,
									   NULL));
		/* A PMU that has gone may have left its number to another. */
		if (set[i].meter.perf && perf_event_is_revoked(set[i].meter.perf))
			perf = ERR_PTR(-ENOENT);
		else
			perf = open_counter(event, i, cpu);
		if (IS_ERR(perf)) {
			/* A shared PMU has moved the old counter to another CPU, alive. */
			if (!err && !(set[i].meter.perf && PTR_ERR(perf) == -EXDEV))
				err = refuse_counter(event, i, cpu, PTR_ERR(perf), why);
			continue;
		}
		set[i].retired = persistent_meter_replace(&set[i].meter, event, perf);
		if (set[i].ring)
			take_samples(&set[i], perf);
		if (counters->enabled)
			perf_event_enable(perf);
		cond_resched();
	}

	/* Last, so that no tracepoint loses its last user and is unregistered. */
	for (i = 0; i < event->nr_sources; i++) {
		if (set[i].retired)
			perf_event_release_kernel(set[i].retired);
		set[i].retired = NULL;
	}
	return err;
}

static int resume_cpu(struct persistent_event *event, unsigned int cpu,
		      struct persistent_refusal *why)
{
	struct counters *counters = event->private;
	int err;

	lockdep_assert_held(&event->lock);
	/* It was not present when the event was made. */
	if (!counters->of_cpu[cpu]) {
		err = persistent_budget_charge(event, cpu_cost(event), event->name, why);
		if (err)
			return err;
		err = alloc_cpu(event, cpu, why);
		if (err) {
			persistent_budget_refund(event, cpu_cost(event));
			return err;
		}
	}
	return open_cpu(event, cpu, why);
}

static void visit_counters(struct persistent_event *event, void (*fn)(struct counter *counter))
{
	struct counters *counters = event->private;
	unsigned int cpu, i;

	/* Source by source, so that the CPUs start and stop close together. */
	for (i = 0; i < event->nr_sources; i++) {
		for_each_possible_cpu(cpu)
			if (counters->of_cpu[cpu] && counters->of_cpu[cpu][i].meter.perf)
				fn(&counters->of_cpu[cpu][i]);
		cond_resched();
	}
}

static void start_counter(struct counter *counter)
{
	perf_event_enable(counter->meter.perf);
}

static void stop_counter(struct counter *counter)
{
	perf_event_disable(counter->meter.perf);
}

static ASYNC_DOMAIN_EXCLUSIVE(releases);

static void release_perf(void *perf, async_cookie_t cookie)
{
	perf_event_release_kernel(perf);
}

/*
 * On PREEMPT_RT perf waits for a grace period for each counter, so let them share
 * those. A boot event can be refused before there is a workqueue to do that.
 */
static void release_counter(struct counter *counter)
{
	if (ON_PREEMPT_RT && system_state >= SYSTEM_RUNNING)
		async_schedule_domain(release_perf, counter->meter.perf, &releases);
	else
		perf_event_release_kernel(counter->meter.perf);
}

static void stop_hardware(struct counter *counter)
{
	if (persistent_uses_hardware(counter->meter.perf))
		stop_counter(counter);
}

static void set_enabled(struct persistent_event *event, bool enabled)
{
	struct counters *counters = event->private;

	lockdep_assert_held(&event->lock);
	counters->enabled = enabled;
	visit_counters(event, enabled ? start_counter : stop_counter);
}

static bool is_enabled(const struct persistent_event *event)
{
	const struct counters *counters = event->private;

	lockdep_assert_held(&event->lock);
	return counters->enabled;
}

/*
 * The CPU that suspends the machine never goes offline, so its counters stay.
 * But its PMU loses power, and perf programs it only when a counter starts.
 */
static void set_asleep(struct persistent_event *event, bool asleep)
{
	lockdep_assert_held(&event->lock);
	/* On waking too, for a counter that was started on the way down. */
	visit_counters(event, stop_hardware);
	if (!asleep && is_enabled(event))
		visit_counters(event, start_counter);
}

/* Stopping for it makes the counts and the rings start from the same instant. */
static void clear(struct persistent_event *event)
{
	struct counters *counters = event->private;
	bool enabled = counters->enabled;
	unsigned int cpu, i;

	lockdep_assert_held(&event->lock);
	set_enabled(event, false);
	/* Handlers run with preemption off, and the stop may have interrupted one. */
	synchronize_rcu_expedited();
	for_each_possible_cpu(cpu) {
		struct counter *set = counters->of_cpu[cpu];

		for (i = 0; set && i < event->nr_sources; i++)
			persistent_meter_zero(&set[i].meter, event);
		if (set && set->ring)
			persistent_compact_clear(set->ring);
		cond_resched();
	}
	if (enabled)
		set_enabled(event, true);
}

static void describe(const struct persistent_event *event, struct persistent_source_info *info,
		     struct perf_event_attr *attr)
{
	lockdep_assert_held(&event->lock);
	strscpy(info->name, def_of(event)->sources[info->index].name, sizeof(info->name));
	info->id = persistent_source_id(info->index);
	info->cpu = -1;
	info->ring = -1;

	fill_attr(event, info->index, attr);
	attr->sample_type |= PERSISTENT_SAMPLE_TYPE;
	attr->sample_id_all = 1;
	attr->use_clockid = 1;
	attr->clockid = event->clockid;
}

static void count(const struct persistent_event *event, unsigned int source, int which,
		  struct persistent_count *total)
{
	const struct counters *counters = event->private;
	unsigned int cpu;

	lockdep_assert_held(&event->lock);
	for_each_cpu(cpu, which < 0 ? cpu_possible_mask : cpumask_of(which))
		if (counters->of_cpu[cpu])
			persistent_meter_add(&counters->of_cpu[cpu][source].meter, total);
	cond_resched();
}

static u64 peek(const struct persistent_event *event)
{
	const struct counters *counters = event->private;
	unsigned int cpu, i;
	u64 total = 0;

	for_each_possible_cpu(cpu)
		for (i = 0; counters->of_cpu[cpu] && i < event->nr_sources; i++)
			total += persistent_meter_peek(&counters->of_cpu[cpu][i].meter);
	return total;
}

static struct trace_event_call *tracepoint(const struct persistent_event *event,
					   unsigned int index)
{
	const struct persistent_source *source = &def_of(event)->sources[index];
	const struct counters *counters = event->private;
	unsigned int cpu;

	lockdep_assert_held(&event->lock);
	if (source->type != PERF_TYPE_TRACEPOINT)
		return NULL;
	if (source->trace)
		return source->trace->event_call;
	for_each_possible_cpu(cpu)
		if (counters->of_cpu[cpu] && counters->of_cpu[cpu][index].meter.perf)
			return counters->of_cpu[cpu][index].meter.perf->tp_event;
	return NULL;
}

static bool layout(const struct persistent_event *event, unsigned int ring,
		   const struct perf_event_header *sample, struct persistent_layout *layout)
{
	const u64 *id = (const u64 *)(sample + 1);

	*layout = (struct persistent_layout) { .sample_type = PERSISTENT_SAMPLE_TYPE };
	if (def_of(event)->callchain)
		layout->sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (def_of(event)->sources[*id - persistent_source_id(0)].type == PERF_TYPE_TRACEPOINT)
		layout->sample_type |= PERF_SAMPLE_RAW;
	return true;
}

/* With all its CPUs offline, perf has not yet had a chance to refuse a source. */
static int try_sources(struct persistent_event *event, struct persistent_refusal *why)
{
	unsigned int cpu = cpumask_any(cpu_online_mask), i;

	for (i = 0; i < event->nr_sources; i++) {
		struct perf_event *perf = open_counter(event, i, cpu);

		if (IS_ERR(perf))
			return refuse_counter(event, i, cpu, PTR_ERR(perf), why);
		perf_event_release_kernel(perf);
	}
	return 0;
}

/*
 * Rings go to the CPUs that are present, online or not. A virtual machine may
 * have hundreds of possible CPUs that never appear.
 */
static int alloc_cpus(struct persistent_event *event, struct persistent_refusal *why)
{
	cpumask_var_t present;
	unsigned int cpu;
	u64 maps = 0;
	int err = 0;

	if (!alloc_cpumask_var(&present, GFP_KERNEL))
		return persistent_refuse_nomem(why, event->name);
	cpumask_and(present, &event->cpus, cpu_present_mask);

	/* Larger rings hold more processes. The store starts empty, but is charged in full. */
	if (needs_maps(def_of(event))) {
		maps = max_t(u64, cpumask_weight(present) * event->buffer_size / 2, MIN_MAPS);
		event->watch = persistent_watch_alloc(maps);
		if (!event->watch)
			err = persistent_refuse_nomem(why, event->name);
	}
	if (!err)
		err = persistent_budget_charge(event, def_of(event)->bytes + maps +
					       event->nr_sources * sizeof(*event->sources) +
					       3 * nr_cpu_ids * sizeof(void *) +
					       cpumask_weight(present) * cpu_cost(event),
					       def_of(event)->size_word, why);
	for_each_cpu(cpu, present)
		err = err ?: alloc_cpu(event, cpu, why);
	free_cpumask_var(present);
	return err;
}

static int setup(struct persistent_event *event, struct persistent_refusal *why)
{
	const struct persistent_definition *def = def_of(event);
	struct counters *counters = event->private;
	bool tried = false;
	unsigned int cpu, i;
	int err;

	lockdep_assert_held(&event->lock);
	for (i = 0; i < def->nr_sources; i++) {
		const struct persistent_source *source = &def->sources[i];

		if (persistent_pmu_is_type(source->type))
			return persistent_refuse(why, -EINVAL, source->name,
						 "a persistent event cannot be a source");
		if (def->size && !perf_can_take_samples(source->type))
			return persistent_refuse(why, -EOPNOTSUPP, source->name,
						 "this machine cannot sample a breakpoint made in the kernel; it takes mode=count");
		event->count_lags |= !persistent_is_discrete(source->type, source->config);
	}

	event->mode = def->mode;
	event->buffer_size = def->size;
	event->nr_sources = def->nr_sources;
	event->clock = ktime_get_boot_fast_ns;
	event->clockid = CLOCK_BOOTTIME;
	cpumask_copy(&event->cpus, cpumask_empty(def->cpus) ? cpu_possible_mask : def->cpus);

	counters->sources = kvcalloc(def->nr_sources, sizeof(*counters->sources), GFP_KERNEL);
	event->rings = kvcalloc(nr_cpu_ids, sizeof(*event->rings), GFP_KERNEL);
	if (!counters->sources || !event->rings)
		return persistent_refuse_nomem(why, event->name);
	for (i = 0; i < def->nr_sources; i++)
		counters->sources[i] = (struct persistent_event_source) {
			.name = def->sources[i].name,
			.config = def->sources[i].config,
			.is_trigger = def->sources[i].trigger,
		};
	event->sources = counters->sources;
	event->nr_rings = def->size ? nr_cpu_ids : 0;
	counters->max_stack = def->callchain ? find_max_stack() : 0;

	err = alloc_cpus(event, why);
	if (err)
		return err;

	for_each_cpu_and(cpu, &event->cpus, &event->online) {
		cpumask_clear_cpu(cpu, &event->stale);
		err = resume_cpu(event, cpu, why);
		if (err && persistent_hotplug_stayed_up(event, cpu))
			return err;
		tried |= !err;
	}
	err = tried ? 0 : try_sources(event, why);
	if (!err && !def->disabled)
		set_enabled(event, true);
	return err;
}

/* The counters and all that their handlers use. */
static void release_cpus(struct persistent_event *event)
{
	struct counters *counters = event->private;
	unsigned int cpu;

	/*
	 * Each tracepoint's last user waits for a grace period, with tracing's
	 * global mutex held: tens of seconds for a large set. Expediting them
	 * interrupts other CPUs, but so does patching each tracepoint out.
	 */
	rcu_expedite_gp();
	visit_counters(event, release_counter);
	if (ON_PREEMPT_RT)
		async_synchronize_full_domain(&releases);
	/* A handler that was under way still uses its counter and its ring. */
	synchronize_rcu();
	rcu_unexpedite_gp();

	persistent_watch_free(event->watch);
	for_each_possible_cpu(cpu)
		kvfree(counters->of_cpu[cpu]);
}

static void free_counters(struct counters *counters)
{
	persistent_definition_free(counters->def);
	kvfree(counters->sources);
	kvfree(counters);
}

static void destroy(struct persistent_event *event)
{
	/* Without this, setup has made no counter, and there is no handler to wait for. */
	if (event->sources)
		release_cpus(event);
	free_counters(event->private);
}

static char *definition(const struct persistent_event *event)
{
	const struct persistent_definition *def = def_of(event);

	/* No text would bring such an attribute back. */
	return def->attr ? kzalloc(1, GFP_KERNEL) : persistent_definition_format(def);
}

static const struct persistent_producer producer = {
	.setup		= setup,
	.resume_cpu	= resume_cpu,
	.set_asleep	= set_asleep,
	.set_enabled	= set_enabled,
	.is_enabled	= is_enabled,
	.clear		= clear,
	.describe	= describe,
	.count		= count,
	.peek		= peek,
	.tracepoint	= tracepoint,
	.layout		= layout,
	.definition	= definition,
	.destroy	= destroy,
};

/*
 * Make the event that @text defines. @attr, unless NULL, tells more of its first
 * source than text can. For @hold, see persistent_event_add().
 */
static int define(const char *text, const struct perf_event_attr *attr,
		  enum persistent_origin origin, struct persistent_hold *hold,
		  struct persistent_refusal *why)
{
	struct persistent_definition *def = persistent_definition_parse(text, attr, why);
	struct persistent_event *event;
	struct counters *counters;

	if (IS_ERR(def))
		return PTR_ERR(def);

	counters = kvzalloc(struct_size(counters, of_cpu, nr_cpu_ids), GFP_KERNEL);
	if (!counters) {
		persistent_definition_free(def);
		return persistent_refuse_nomem(why, NULL);
	}
	counters->def = def;
	event = persistent_event_alloc(def->name, origin, &producer, counters);
	if (!event) {
		free_counters(counters);
		return persistent_refuse_nomem(why, NULL);
	}
	return persistent_event_add(event, hold, why);
}

/* A definition that a user has written. */
int persistent_create(const char *text, void *hold, struct persistent_refusal *why)
{
	return define(text, NULL, PERSISTENT_ORIGIN_KERNEL, hold, why);
}

/* Some PMUs check the capabilities of the current task, which here may be anybody. */
int persistent_create_for_kernel(const char *text, const struct perf_event_attr *attr,
				 enum persistent_origin origin, struct persistent_hold *hold,
				 struct persistent_refusal *why)
{
	const struct cred *own;
	struct cred *kernel_cred;
	int err = persistent_may_record(why);

	if (err)
		return err;
	kernel_cred = prepare_kernel_cred(&init_task);
	if (!kernel_cred)
		return persistent_refuse_nomem(why, NULL);
	own = override_creds(kernel_cred);
	err = define(text, attr, origin, hold, why);
	revert_creds(own);
	put_cred(kernel_cred);
	return err;
}
