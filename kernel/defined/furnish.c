// SPDX-License-Identifier: GPL-2.0
/*
 * What an event's sources share on each CPU: a ring, and a lookout for process maps.
 */
#include <linux/trace_events.h>

#include "core/budget.h"
#include "core/rings.h"
#include "crash/crash.h"
#include "defined/furnish.h"
#include "defined/tap.h"
#include "lib/error.h"
#include "maps/mirror.h"
#include "maps/watch.h"
#include "ring/compact.h"

#define MIN_MAPS	SZ_64K

/* What one more CPU takes, as the event now is. */
u64 persistent_cpu_cost(const struct persistent_event *event)
{
	const struct persistent_defined *defined = defined_of(event);
	u64 cost = defined->watch ? persistent_watch_cpu_cost() : 0;
	unsigned int i;

	for (i = 0; i < event->nr_sources; i++)
		cost += persistent_counter_cost(defined->taps[i]->source);
	return cost + (event->buffer_size ? persistent_compact_cost(event->buffer_size) : 0);
}

static int add_lookout(struct persistent_defined *defined, unsigned int cpu)
{
	if (defined->watch && !defined->lookouts[cpu])
		defined->lookouts[cpu] = persistent_watch_add_cpu(defined->watch, cpu);
	return defined->watch && !defined->lookouts[cpu] ? -ENOMEM : 0;
}

/* The caller has charged persistent_cpu_cost(). After a failure, this can be tried again. */
int persistent_furnish_cpu(struct persistent_event *event, unsigned int cpu, const char *word,
			   struct persistent_refusal *why)
{
	struct persistent_defined *defined = defined_of(event);
	struct persistent_compact *ring = NULL;
	int err = add_lookout(defined, cpu);
	unsigned int i;

	for (i = 0; !err && i < event->nr_sources; i++)
		err = persistent_tap_install(defined->taps[i], cpu);
	if (err)
		return persistent_refuse_nomem(why, word);
	if (event->buffer_size) {
		ring = persistent_ring_make(event, cpu, event->buffer_size);
		if (!ring)
			return persistent_rings_refuse(event, 1, event->buffer_size, word, why);
	}

	if (ring)
		rcu_assign_pointer(event->rings[cpu], &ring->ring);
	for (i = 0; i < event->nr_sources; i++) {
		struct persistent_counter *counter = defined->taps[i]->of_cpu[cpu];

		counter->lookout = defined->lookouts[cpu];
		/* A direct tap records from here on; see counter_here(). */
		smp_store_release(&counter->ring, ring);
	}
	cpumask_set_cpu(cpu, &defined->furnished);
	persistent_logbook_note_state(event);
	return 0;
}

static bool samples_user_space(const struct persistent_source *source)
{
	const struct trace_event_call *call = source->fields.call;

	if (source_is_trace(source))
		return source->in_user_space || (call && call->flags & TRACE_EVENT_FL_UPROBE);
	return source->attr.type != PERF_TYPE_SOFTWARE ||
	       (source->attr.config != PERF_COUNT_SW_CONTEXT_SWITCHES &&
		source->attr.config != PERF_COUNT_SW_CPU_MIGRATIONS);
}

bool persistent_needs_maps(const struct persistent_event *event,
			   const struct persistent_source *source)
{
	return event->buffer_size && (defined_of(event)->callchain || samples_user_space(source));
}

/* Larger rings hold more processes. The store starts empty, but is charged in full. */
u64 persistent_maps_size(u64 ring_size, unsigned int nr_cpus)
{
	return max_t(u64, nr_cpus * ring_size / 2, MIN_MAPS);
}

static u64 lookouts_cost(const struct persistent_defined *defined)
{
	return cpumask_weight(&defined->furnished) * persistent_watch_cpu_cost();
}

/* What a copy of a store of @size takes, which only a machine that expects to read it has. */
u64 persistent_mirror_size(const struct persistent_event *event, u64 size)
{
	if (!defined_of(event)->survive && !persistent_crash_expects_vmcore())
		return 0;
	return ALIGN(size, 2 * PAGE_SIZE);
}

/* It keeps its first size, whatever becomes of the rings. */
static int add_mirror(struct persistent_event *event, u64 size, const char *word,
		      struct persistent_refusal *why)
{
	struct persistent_defined *defined = defined_of(event);
	int err = persistent_budget_charge(event, size, word, why);
	struct persistent_mirror *mirror;

	if (err)
		return err;
	defined->mirror_size = size;
	mirror = persistent_mirror_alloc(event->logbook.serial, event->logbook.survives, size);
	if (!mirror)
		return persistent_logbook_refuse(event, size, word, why);
	persistent_watch_set_mirror(defined->watch, mirror);
	return 0;
}

/* Get ready to keep @size bytes of maps. Follow this with a commit or a discard. */
int persistent_maps_prepare(struct persistent_event *event, u64 size, const char *word,
			    struct persistent_refusal *why)
{
	struct persistent_defined *defined = defined_of(event);
	u64 more = size - min(size, defined->maps_size);
	u64 cost = more + (defined->watch ? 0 : lookouts_cost(defined));
	int err = cost ? persistent_budget_charge(event, cost, word, why) : 0;
	unsigned int cpu;

	if (err)
		return err;
	defined->watch = defined->watch ?: persistent_watch_alloc(size);
	if (!defined->watch) {
		persistent_budget_refund(event, cost);
		return persistent_refuse_nomem(why, word);
	}
	defined->maps_extra = more;
	for_each_furnished_cpu(cpu, event)
		if (add_lookout(defined, cpu))
			return persistent_refuse_nomem(why, word);
	size = event->watch ? 0 : persistent_mirror_size(event, size);
	return size ? add_mirror(event, size, word, why) : 0;
}

void persistent_maps_commit(struct persistent_event *event, u64 size)
{
	struct persistent_defined *defined = defined_of(event);

	if (event->watch && size != defined->maps_size)
		persistent_watch_resize(event->watch, size);
	persistent_budget_refund(event, defined->maps_size + defined->maps_extra - size);
	defined->maps_size = size;
	defined->maps_extra = 0;
	/* Pairs with the device's PERSISTENT_IOC_MAPS, which takes no lock. */
	smp_store_release(&event->watch, defined->watch);
}

/* No counter that has run knows of a watch that has not been committed. */
void persistent_maps_discard(struct persistent_event *event)
{
	struct persistent_defined *defined = defined_of(event);

	persistent_budget_refund(event, defined->maps_extra);
	defined->maps_extra = 0;
	if (defined->watch == event->watch)
		return;
	persistent_watch_free(defined->watch);
	defined->watch = NULL;
	memset(defined->lookouts, 0, nr_cpu_ids * sizeof(*defined->lookouts));
	persistent_budget_refund(event, lookouts_cost(defined) + defined->mirror_size);
	defined->mirror_size = 0;
}
