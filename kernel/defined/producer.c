// SPDX-License-Identifier: GPL-2.0
/*
 * The producer for definitions: a tap for each source, and a ring on each CPU.
 */
#include <linux/cred.h>
#include <linux/slab.h>

#include "book/slot.h"
#include "core/budget.h"
#include "core/registry.h"
#include "core/rings.h"
#include "crash/crash.h"
#include "defined/change.h"
#include "defined/counter.h"
#include "defined/definition.h"
#include "defined/format.h"
#include "defined/furnish.h"
#include "defined/listener.h"
#include "defined/mark.h"
#include "defined/producer.h"
#include "defined/rate.h"
#include "defined/scope.h"
#include "defined/slices.h"
#include "defined/table.h"
#include "defined/tap.h"
#include "direct/cpus.h"
#include "lib/access.h"
#include "lib/error.h"
#include "lib/isolation.h"
#include "maps/watch.h"
#include "read/sample.h"
#include "ring/compact.h"
#include "ring/expand.h"
#include "snapshot/take.h"

static struct persistent_tap *tap_at(const struct persistent_event *event, unsigned int index)
{
	return defined_of(event)->taps[index];
}

/* Give @cpu new counters. A source that fails does not hold up the others. */
static int reopen_cpu(struct persistent_event *event, unsigned int cpu,
		      struct persistent_refusal *why)
{
	struct persistent_refusal later;
	unsigned int i;
	int err = 0;

	for (i = 0; i < event->nr_sources; i++) {
		int ret = persistent_tap_reopen(tap_at(event, i), cpu, err ? &later : why);

		err = err ?: ret;
		cond_resched();
	}
	/* Last, so that no tracepoint loses its last user and is unregistered. */
	for (i = 0; i < event->nr_sources; i++) {
		struct persistent_counter *counter = tap_at(event, i)->of_cpu[cpu];

		if (counter->spare)
			perf_event_release_kernel(counter->spare);
		counter->spare = NULL;
	}
	return err;
}

static int resume_cpu(struct persistent_event *event, unsigned int cpu,
		      struct persistent_refusal *why)
{
	u64 cost = persistent_cpu_cost(event);
	int err;

	lockdep_assert_held(&event->lock);
	/* It was not present when the event was made. */
	if (!cpumask_test_cpu(cpu, &defined_of(event)->furnished)) {
		err = persistent_budget_charge(event, cost, event->name, why);
		if (err)
			return err;
		err = persistent_furnish_cpu(event, cpu, event->name, why);
		if (err) {
			persistent_budget_refund(event, cost);
			return err;
		}
	}
	return reopen_cpu(event, cpu, why);
}

static void visit_counters(struct persistent_event *event, void (*fn)(struct perf_event *perf))
{
	unsigned int cpu, i;

	/* Source by source, so that the CPUs start and stop close together. */
	for (i = 0; i < event->nr_sources; i++) {
		struct persistent_tap *tap = tap_at(event, i);

		for_each_furnished_cpu(cpu, event) {
			if (!tap_is_live(tap) || !tap->of_cpu[cpu]->meter.perf)
				continue;
			fn(tap->of_cpu[cpu]->meter.perf);
			/* What a counter has counted up to its stop is the present task's. */
			persistent_slices_settle(tap, cpu);
		}
		cond_resched();
	}
}

static void stop_hardware(struct perf_event *perf)
{
	if (persistent_uses_hardware(perf))
		perf_event_disable(perf);
}

static void run_direct_taps(struct persistent_event *event, bool runs)
{
	bool any = false;
	unsigned int i;

	for (i = 0; i < event->nr_sources; i++) {
		struct persistent_tap *tap = tap_at(event, i);

		if (!tap_is_direct(tap) || !tap_is_live(tap))
			continue;
		persistent_direct_run(tap, runs);
		any = true;
		cond_resched();
	}
	if (any && !runs)
		persistent_hits_drain();
}

/* In this order, the direct taps record none of the interrupts that reach perf's counters. */
static void set_enabled(struct persistent_event *event, bool enabled)
{
	lockdep_assert_held(&event->lock);
	defined_of(event)->enabled = enabled;
	if (enabled)
		visit_counters(event, perf_event_enable);
	run_direct_taps(event, enabled);
	if (!enabled)
		visit_counters(event, perf_event_disable);
	persistent_rates_watch(event);
}

static bool is_enabled(const struct persistent_event *event)
{
	const struct persistent_defined *defined = defined_of(event);

	lockdep_assert_held(&event->lock);
	return defined->enabled && !(defined->scope && persistent_scope_has_ended(defined->scope));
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
	if (!asleep && defined_of(event)->enabled)
		visit_counters(event, perf_event_enable);
}

/* Stopping for it makes the counts and the rings start from the same instant. */
static void clear(struct persistent_event *event)
{
	bool enabled = defined_of(event)->enabled;
	unsigned int cpu, i;

	lockdep_assert_held(&event->lock);
	set_enabled(event, false);
	/* Handlers run with preemption off, and the stop may have interrupted one. */
	persistent_wait_for_handlers();
	for_each_furnished_cpu(cpu, event) {
		for (i = 0; i < event->nr_sources; i++)
			persistent_meter_zero(&tap_at(event, i)->of_cpu[cpu]->meter, event,
					      persistent_gauge_now());
		if (event->buffer_size)
			persistent_compact_clear(defined_ring(event, cpu));
		cond_resched();
	}
	if (enabled)
		set_enabled(event, true);
}

static void describe(const struct persistent_event *event, struct persistent_source_info *info,
		     struct perf_event_attr *attr)
{
	const struct persistent_tap *tap = tap_at(event, info->index);

	lockdep_assert_held(&event->lock);
	strscpy(info->name, tap->source->name, sizeof(info->name));
	info->id = persistent_source_id(info->index);
	info->cpu = -1;
	info->ring = -1;
	info->changed = tap->changed;
	if (!tap_is_live(tap))
		info->state = tap->is_mark ? PERSISTENT_STATE_MARK : PERSISTENT_STATE_REMOVED;
	if (tap_is_direct(tap))
		info->state |= PERSISTENT_STATE_DIRECT;

	persistent_counter_describe(tap, attr);
	attr->sample_type |= PERSISTENT_SAMPLE_TYPE;
	attr->sample_id_all = 1;
	attr->use_clockid = 1;
	attr->clockid = event->clockid;
}

static void count(const struct persistent_event *event, unsigned int source, int which, u64 since,
		  struct persistent_count *total)
{
	struct persistent_tap *tap = tap_at(event, source);
	unsigned int cpu;

	lockdep_assert_held(&event->lock);
	for_each_cpu_and(cpu, &defined_of(event)->furnished,
			 which < 0 ? cpu_possible_mask : cpumask_of(which)) {
		if (tap_is_direct(tap))
			persistent_direct_settle(tap, cpu);
		persistent_meter_add(&tap->of_cpu[cpu]->meter, since, total);
	}
	cond_resched();
}

static u64 peek(const struct persistent_event *event)
{
	unsigned int cpu, i;
	u64 total = 0;

	for (i = 0; i < event->nr_sources; i++) {
		for_each_possible_cpu(cpu) {
			const struct persistent_counter *counter;

			/* Pairs with the release in persistent_tap_install(). */
			counter = smp_load_acquire(&tap_at(event, i)->of_cpu[cpu]);
			total += counter ? persistent_meter_peek(&counter->meter) : 0;
		}
	}
	return total;
}

static struct trace_event_call *tracepoint(const struct persistent_event *event,
					   unsigned int index)
{
	lockdep_assert_held(&event->lock);
	return persistent_tap_tracepoint(tap_at(event, index));
}

static bool layout(const struct persistent_event *event, unsigned int ring,
		   const struct perf_event_header *sample, struct persistent_layout *layout)
{
	const u64 *id = (const u64 *)(sample + 1);

	*layout = (struct persistent_layout) {
		.sample_type = persistent_event_source(event,
						       *id - persistent_source_id(0))->sample_type,
	};
	return true;
}

/* The store of process maps that the definition will need, or 0. */
static u64 maps_size(const struct persistent_event *event, u64 ring_size, unsigned int nr_cpus)
{
	const struct persistent_definition *def = defined_of(event)->def;
	unsigned int i;

	for (i = 0; i < def->nr_mentions; i++)
		if (persistent_needs_maps(event, def->mentions[i].source))
			return persistent_maps_size(ring_size, nr_cpus);
	return 0;
}

/* So that a refusal comes before the rings are taken, and tells of nearly all that is needed. */
static u64 sources_cost(const struct persistent_event *event, unsigned int nr_cpus)
{
	const struct persistent_definition *def = defined_of(event)->def;
	u64 cost = 0, maps = maps_size(event, event->buffer_size, nr_cpus);
	bool reserves = def->snapshots;
	unsigned int i;

	for (i = 0; i < def->nr_mentions; i++) {
		cost += persistent_tap_cost(def->mentions[i].source, nr_cpus);
		reserves |= !!def->mentions[i].given[PERSISTENT_SNAPS];
	}
	if (maps)
		cost += maps + persistent_mirror_size(event, maps) +
			nr_cpus * persistent_watch_cpu_cost();
	if (reserves)
		cost += event->snapshots->limit *
			(maps + nr_cpus * persistent_compact_cost(event->buffer_size));
	return cost;
}

/* With a guess at its logbook. */
static u64 reserved_cost(const struct persistent_event *event, u64 ring_size, unsigned int nr_cpus)
{
	return 2 * PAGE_SIZE + defined_of(event)->def->nr_mentions * SZ_1K +
	       persistent_rings_extent(nr_cpus, ring_size) +
	       persistent_mirror_size(event, maps_size(event, ring_size, nr_cpus));
}

static int get_slot(struct persistent_event *event, unsigned int nr_cpus,
		    struct persistent_refusal *why)
{
	u64 size = event->buffer_size;
	size_t len;
	int err;

	err = persistent_crash_get_slot(reserved_cost(event, size, nr_cpus),
					defined_of(event)->def->size_word, why);
	event->logbook.survives = !err;
	if (err != -ENOBUFS)
		return err;

	/* The size may be a set's, which the user has never seen. */
	while (size >= PAGE_SIZE && reserved_cost(event, size, nr_cpus) > persistent_crash_room())
		size /= 2;
	len = strlen(why->cause);
	if (size >= PAGE_SIZE)
		snprintf(why->cause + len, sizeof(why->cause) - len, "; a size of %lluK fits",
			 size / SZ_1K);
	return err;
}

/*
 * Rings go to the CPUs that are present, online or not. A virtual machine may
 * have hundreds of possible CPUs that never appear.
 */
static int furnish_present(struct persistent_event *event, struct persistent_refusal *why)
{
	const struct persistent_definition *def = defined_of(event)->def;
	cpumask_var_t present;
	unsigned int cpu;
	u64 now, later;
	int err;

	if (!alloc_cpumask_var(&present, GFP_KERNEL))
		return persistent_refuse_nomem(why, event->name);
	cpumask_and(present, &event->cpus, cpu_present_mask);

	later = sources_cost(event, cpumask_weight(present));
	now = sizeof(struct persistent_defined) + 2 * nr_cpu_ids * sizeof(void *) +
	      (def->callchain ? sizeof(struct perf_event) : 0) +
	      persistent_scope_cost(def) + cpumask_weight(present) * persistent_cpu_cost(event);
	err = persistent_budget_charge(event, now + later, def->size_word, why);
	if (!err)
		persistent_budget_refund(event, later);
	if (!err && def->survive)
		err = get_slot(event, cpumask_weight(present), why);
	for_each_cpu(cpu, present)
		err = err ?: persistent_furnish_cpu(event, cpu, def->size_word, why);
	free_cpumask_var(present);
	return err;
}

static int set_scope(struct persistent_event *event, struct persistent_refusal *why)
{
	struct persistent_defined *defined = defined_of(event);
	struct persistent_scope *scope;

	if (!defined->def->scope_word)
		return 0;
	scope = persistent_scope_make(defined->def, defined->from_user, why);
	if (IS_ERR(scope))
		return PTR_ERR(scope);
	defined->scope = scope;
	event->cgroup = persistent_scope_cgroup(scope);
	event->pid = persistent_scope_pid(scope);
	return 0;
}

static int set_snapshots(struct persistent_event *event, struct persistent_refusal *why)
{
	const struct persistent_definition *def = defined_of(event)->def;

	if (event->mode == PERSISTENT_MODE_COUNT)
		return 0;
	if (def->snapshots && persistent_snapshots_check_name(event->name, event->name, why))
		return -EINVAL;
	return persistent_snapshots_init(event, def->snapshots ?: PERSISTENT_SNAPSHOTS, def->after,
					 why);
}

static int set_unwinder(struct persistent_event *event, struct persistent_refusal *why)
{
	struct persistent_defined *defined = defined_of(event);
	struct perf_event *perf;

	if (!defined->callchain)
		return 0;
	perf = persistent_unwinder_open(&defined->max_stack);
	if (perf == ERR_PTR(-ENOMEM))
		return persistent_refuse_nomem(why, event->name);
	if (IS_ERR(perf))
		return persistent_refuse(why, -EOPNOTSUPP, "callchain",
					 "perf refuses to take call chains (%pe)", perf);
	defined->unwinder = perf;
	return 0;
}

static int setup(struct persistent_event *event, struct persistent_refusal *why)
{
	struct persistent_defined *defined = defined_of(event);
	struct persistent_definition *def = defined->def;
	unsigned int cpu;
	int err;

	lockdep_assert_held(&event->lock);
	event->mode = def->mode;
	event->buffer_size = def->size;
	event->clock = ktime_get_boot_fast_ns;
	event->clockid = CLOCK_BOOTTIME;
	cpumask_copy(&event->cpus, defined->has_cpus ? def->cpus : cpu_possible_mask);
	event->rings = kvcalloc(nr_cpu_ids, sizeof(*event->rings), GFP_KERNEL);
	if (!event->rings)
		return persistent_refuse_nomem(why, event->name);
	event->nr_rings = def->size ? nr_cpu_ids : 0;
	event->freeze.fuse.delay = def->after;

	err = set_snapshots(event, why) ?: furnish_present(event, why) ?: set_scope(event, why) ?:
	      set_unwinder(event, why);
	if (err)
		return err;
	/* These get their counters now. Any other that has come up is the hotplug work's. */
	for_each_cpu_and(cpu, &defined->furnished, &event->online)
		cpumask_test_and_clear_cpu(cpu, &event->stale);
	err = persistent_change_apply(event, def, false, why);
	if (err || def->is_trial)
		return err ?: -ECANCELED;

	persistent_definition_free(def);
	defined->def = NULL;
	if (!defined->disabled)
		set_enabled(event, true);
	return 0;
}

static void destroy(struct persistent_event *event)
{
	struct persistent_defined *defined = defined_of(event);
	unsigned int i;

	persistent_rates_exit(event);
	if (event->nr_sources) {
		/* Or each would record the patching out of those before it. */
		run_direct_taps(event, false);
		persistent_counters_begin_release();
		for (i = 0; i < event->nr_sources; i++) {
			persistent_tap_close(tap_at(event, i));
			cond_resched();
		}
		persistent_counters_end_release();
	}
	for (i = 0; i < event->nr_sources; i++)
		persistent_tap_free(tap_at(event, i));

	if (defined->unwinder)
		perf_event_release_kernel(defined->unwinder);
	persistent_snapshots_free(event);
	persistent_watch_free(defined->watch);
	persistent_scope_free(defined->scope);
	persistent_table_free(defined);
	persistent_definition_free(defined->def);
	kvfree(defined);
}

/* Sources are looked up without the lock, since that may wait for a file system. */
static int change(struct persistent_event *event, const char *text, bool only_try,
		  struct persistent_refusal *why)
{
	struct persistent_definition *def;
	int err;

	def = persistent_definition_parse_change(text, event->name, why);
	if (IS_ERR(def))
		return PTR_ERR(def);
	mutex_lock(&event->lock);
	persistent_freeze_settle(event);
	err = persistent_change_apply(event, def, only_try, why);
	if (err || only_try)
		persistent_logbook_drop_room(event);
	else
		persistent_logbook_revise(event);
	persistent_rates_watch(event);
	mutex_unlock(&event->lock);
	persistent_definition_free(def);
	return err;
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
	.definition	= persistent_definition_format,
	.change		= change,
	.mark		= persistent_mark_write,
	.quiesce	= persistent_snapshots_stop,
	.destroy	= destroy,
};

/* Takes over @def. For @hold, see persistent_event_add(). */
static int make(struct persistent_definition *def, bool from_user, enum persistent_origin origin,
		struct persistent_hold *hold, struct persistent_refusal *why)
{
	struct persistent_event *event = NULL;
	struct persistent_defined *defined;

	if (IS_ERR(def))
		return PTR_ERR(def);
	defined = kvzalloc(struct_size(defined, lookouts, nr_cpu_ids), GFP_KERNEL);
	if (defined)
		event = persistent_event_alloc(def->name, origin, &producer, defined);
	if (!event) {
		kvfree(defined);
		persistent_definition_free(def);
		return persistent_refuse_nomem(why, NULL);
	}

	persistent_rates_init(event);
	defined->def = def;
	defined->from_user = from_user;
	defined->period = def->period;
	defined->freq = def->freq;
	defined->callchain = def->callchain;
	defined->survive = def->survive;
	defined->disabled = def->disabled;
	defined->has_attr = def->has_attr;
	defined->snapshots = def->snapshots;
	defined->has_cpus = !cpumask_empty(def->cpus);
	return persistent_event_add(event, hold, why);
}

static int define(const char *text, const struct perf_event_attr *attr, bool from_user,
		  enum persistent_origin origin, struct persistent_hold *hold,
		  struct persistent_refusal *why)
{
	struct persistent_definition *def = persistent_definition_parse(text, attr, why);
	int err;

	/* A mistake in a filter must not cost an earlier boot its records. */
	if (!IS_ERR(def) && def->survive && persistent_slots_state() & PERSISTENT_RESERVED_DEAR) {
		def->is_trial = true;
		def->survive = false;
		def->size = PAGE_SIZE;
		err = make(def, from_user, origin, NULL, why);
		if (err != -ECANCELED)
			return err;
		def = persistent_definition_parse(text, attr, why);
	}
	return make(def, from_user, origin, hold, why);
}

/* A definition that a user has written. */
int persistent_create(const char *text, void *hold, struct persistent_refusal *why)
{
	return define(text, NULL, true, PERSISTENT_ORIGIN_KERNEL, hold, why);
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
	err = define(text, attr, false, origin, hold, why);
	revert_creds(own);
	put_cred(kernel_cred);
	return err;
}
