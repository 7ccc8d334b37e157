// SPDX-License-Identifier: GPL-2.0
/*
 * The producer for a snapshot: an event that is frozen from birth, with copies
 * of a live one's rings, counts and process maps.
 *
 * It borrows the live event's sources. The registry sees to it that the live
 * event outlasts it. Its lock is outside the live event's.
 */
#include <linux/slab.h>

#include "core/budget.h"
#include "core/registry.h"
#include "lib/error.h"
#include "maps/watch.h"
#include "ring/move.h"
#include "snapshot/copy.h"
#include "snapshot/places.h"

/* What a change to the live event may alter of a source. */
struct standing {
	u64 changed;
	u32 state;
};

/**
 * struct copy - a snapshot's private data; constant once it is set up
 * @order: the taker's, until then
 * @place: lent by the live event
 * @cpus: those that have a ring
 * @standings: one for each source
 * @counts: for each source, one for each of @cpus
 * @total: their sum
 */
struct copy {
	struct persistent_order *order;
	struct persistent_place *place;
	struct cpumask cpus;
	struct standing *standings;
	struct persistent_count *counts;
	u64 total;
};

static struct persistent_compact *live_ring(const struct persistent_event *event, unsigned int cpu)
{
	return to_compact(persistent_event_ring(event->parent, cpu));
}

/* All the ends are chosen first, so that they are at one time however long the copying takes. */
static void copy_rings(struct persistent_event *event)
{
	struct copy *copy = event->private;
	unsigned int cpu;

	for (cpu = 0; cpu < event->nr_rings; cpu++) {
		if (!persistent_event_ring(event->parent, cpu))
			continue;
		persistent_compact_begin_copy(live_ring(event, cpu), copy->place->rings[cpu]);
		cpumask_set_cpu(cpu, &copy->cpus);
	}
	for_each_cpu(cpu, &copy->cpus) {
		persistent_compact_copy(live_ring(event, cpu), copy->place->rings[cpu]);
		rcu_assign_pointer(event->rings[cpu], &copy->place->rings[cpu]->ring);
	}
}

static int copy_sources(struct persistent_event *event, struct persistent_refusal *why)
{
	const struct persistent_event *live = event->parent;
	struct copy *copy = event->private;
	size_t nr = (size_t)event->nr_sources * cpumask_weight(&copy->cpus);
	u64 since = persistent_gauge_now();
	struct persistent_count *count;
	unsigned int i, cpu;

	copy->counts = kvcalloc(nr, sizeof(*count), GFP_KERNEL);
	copy->standings = kvcalloc(event->nr_sources, sizeof(*copy->standings), GFP_KERNEL);
	if (!copy->counts || !copy->standings)
		return persistent_refuse_nomem(why, event->name);
	/* It is a fiftieth of what the counters take, and no reason to miss an incident. */
	persistent_budget_incur(event, nr * sizeof(*count) +
				       event->nr_sources * sizeof(*copy->standings));

	count = copy->counts;
	for (i = 0; i < event->nr_sources; i++) {
		struct persistent_source_info info = { .index = i };
		struct perf_event_attr attr;

		live->producer->describe(live, &info, &attr);
		copy->standings[i] = (struct standing) { info.changed, info.state };
		for_each_cpu(cpu, &copy->cpus) {
			live->producer->count(live, i, cpu, since, count);
			copy->total += count++->value;
		}
	}
	return 0;
}

static void take_after(struct persistent_event *event, const struct persistent_event *live)
{
	event->mode = live->mode;
	event->clock = live->clock;
	event->clockid = live->clockid;
	event->cgroup = live->cgroup;
	event->pid = live->pid;
	event->sources = live->sources;
	event->nr_sources = live->nr_sources;
	event->buffer_size = live->buffer_size;
	event->pauses = live->pauses;
	cpumask_copy(&event->cpus, &live->cpus);
	cpumask_copy(&event->lost_cpus, &live->lost_cpus);
	atomic64_set(&event->untracked_waits, atomic64_read(&live->untracked_waits));
}

static int copy_live(struct persistent_event *event, struct persistent_refusal *why)
{
	struct persistent_event *live = event->parent;
	struct copy *copy = event->private;
	struct persistent_place *place = persistent_place_lend(live->snapshots, why);

	if (IS_ERR(place))
		return PTR_ERR(place);
	copy->place = place;
	copy_rings(event);
	if (copy->order->fuse)
		persistent_fuse_reset(copy->order->fuse);
	copy->order->fuse = NULL;

	persistent_freeze_settle(live);
	take_after(event, live);
	return copy_sources(event, why);
}

/* Not under the live event's lock: it waits for a work, and other works for that lock. */
static void copy_maps(struct persistent_event *event, struct persistent_watch *watch)
{
	struct persistent_refusal why = {};

	event->watch = persistent_watch_copy(watch);
	if (event->watch)
		return;
	persistent_refuse(&why, -ENOMEM, event->name,
			  "the kernel is out of memory, so the snapshot has no user-space symbols");
	persistent_error_log(&why, event->name);
}

static int setup(struct persistent_event *event, struct persistent_refusal *why)
{
	struct persistent_event *live = event->parent;
	struct copy *copy = event->private;
	struct persistent_watch *watch;
	int err;

	event->rings = kvcalloc(live->nr_rings, sizeof(*event->rings), GFP_KERNEL);
	if (!event->rings)
		return persistent_refuse_nomem(why, event->name);
	event->nr_rings = live->nr_rings;

	mutex_lock(&live->lock);
	err = copy_live(event, why);
	watch = live->watch;
	mutex_unlock(&live->lock);
	if (!err && watch)
		copy_maps(event, watch);
	if (!err)
		persistent_freeze_from_birth(&event->freeze, &copy->order->cause);
	copy->order = NULL;
	return err;
}

static void stay_stopped(struct persistent_event *event, bool unused)
{
}

static bool is_enabled(const struct persistent_event *event)
{
	return false;
}

static void describe(const struct persistent_event *event, struct persistent_source_info *info,
		     struct perf_event_attr *attr)
{
	const struct copy *copy = event->private;
	struct persistent_event *live = event->parent;

	mutex_lock(&live->lock);
	live->producer->describe(live, info, attr);
	mutex_unlock(&live->lock);
	info->changed = copy->standings[info->index].changed;
	info->state = copy->standings[info->index].state;
}

static void count(const struct persistent_event *event, unsigned int source, int which, u64 since,
		  struct persistent_count *total)
{
	const struct copy *copy = event->private;
	const struct persistent_count *own = copy->counts + source * cpumask_weight(&copy->cpus);
	unsigned int cpu;

	for_each_cpu(cpu, &copy->cpus) {
		if (which < 0 || which == cpu) {
			total->value += own->value;
			total->enabled += own->enabled;
			total->running += own->running;
		}
		own++;
	}
}

static u64 peek(const struct persistent_event *event)
{
	const struct copy *copy = event->private;

	return copy->total;
}

static struct trace_event_call *tracepoint(const struct persistent_event *event,
					   unsigned int source)
{
	struct persistent_event *live = event->parent;
	struct trace_event_call *call;

	mutex_lock(&live->lock);
	call = live->producer->tracepoint(live, source);
	mutex_unlock(&live->lock);
	return call;
}

static bool layout(const struct persistent_event *event, unsigned int ring,
		   const struct perf_event_header *sample, struct persistent_layout *layout)
{
	return event->parent->producer->layout(event->parent, ring, sample, layout);
}

static void destroy(struct persistent_event *event)
{
	struct persistent_event *live = event->parent;
	struct copy *copy = event->private;
	unsigned int i;

	/* The rings are the place's, and are not to be freed with the event. */
	for (i = 0; i < event->nr_rings; i++) {
		struct persistent_ring *ring = unrcu_pointer(event->rings[i]);

		if (ring)
			persistent_book_free(&ring->book);
		RCU_INIT_POINTER(event->rings[i], NULL);
	}
	persistent_watch_free(event->watch);

	mutex_lock(&live->lock);
	if (copy->place)
		copy->place->lent = false;
	persistent_places_tidy(live->snapshots);
	mutex_unlock(&live->lock);
	kvfree(copy->standings);
	kvfree(copy->counts);
	kfree(copy);
}

static const struct persistent_producer producer = {
	.setup		= setup,
	.set_enabled	= stay_stopped,
	.is_enabled	= is_enabled,
	.describe	= describe,
	.count		= count,
	.peek		= peek,
	.tracepoint	= tracepoint,
	.layout		= layout,
	.destroy	= destroy,
};

/* The caller holds the lock of @live's snapshots, and no other. The result is detached. */
int persistent_copy_make(struct persistent_event *live, const char *name,
			 struct persistent_order *order, struct persistent_refusal *why)
{
	struct copy *copy = kzalloc(sizeof(*copy), GFP_KERNEL);
	struct persistent_event *event = NULL;

	if (copy)
		event = persistent_event_alloc(name, PERSISTENT_ORIGIN_KERNEL, &producer, copy);
	if (!event) {
		kfree(copy);
		return persistent_refuse_nomem(why, name);
	}
	copy->order = order;
	event->parent = live;
	lockdep_set_subclass(&event->lock, SINGLE_DEPTH_NESTING);
	if (order->fuse)
		persistent_creator_copy(&event->creator, &live->creator);
	return persistent_event_add(event, NULL, why);
}
