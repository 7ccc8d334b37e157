// SPDX-License-Identifier: GPL-2.0
/*
 * Our own ring: its memory, and what a reader on any CPU can learn of its state.
 */
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "book/slot.h"
#include "lib/spare.h"
#include "ring/compact.h"
#include "ring/landmarks.h"

/* A large ring may fail, but must not wake the OOM killer. */
#define RING_GFP	(GFP_KERNEL | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)
/* Nor leave that to the next program, if others have taken memory since our charge. */
#define PAGES_PER_LOOK	256

static_assert(sizeof(struct perf_event_mmap_page) <= PERSISTENT_STATE_OFFSET);
/* See persistent_ring_cost(). */
static_assert(sizeof(struct persistent_compact) <= SZ_1K);
static_assert(sizeof(struct persistent_record) + sizeof(struct persistent_task) > PERSISTENT_GRAIN);

u64 persistent_compact_cost(u64 size)
{
	return persistent_ring_cost(size) + persistent_cgroups_size(size);
}

/*
 * Forget the records. No writer may be running. Readers may: offsets and
 * counts go on from where they were, so what a reader has begun stays valid.
 */
void persistent_compact_clear(struct persistent_compact *compact)
{
	struct persistent_ring_state *state = compact->state;
	const struct persistent_ring *ring = &compact->ring;

	/* Readers spin while the lock is odd. */
	preempt_disable();
	WRITE_ONCE(state->lock, state->lock + 1);
	smp_wmb(); /* pairs with get_span() */
	WRITE_ONCE(ring->page->data_tail, ring->page->data_head);
	WRITE_ONCE(state->tail_stored, state->stored);
	WRITE_ONCE(state->tail_dropped, state->dropped);
	WRITE_ONCE(state->clears, state->clears + 1);
	smp_wmb(); /* likewise */
	WRITE_ONCE(state->lock, state->lock + 1);
	preempt_enable();

	compact->keep_until = -ring->page->data_head + ring->size;
	compact->task_until = 0;
	local64_set(&compact->throttled, 0);
	WRITE_ONCE(compact->throttled_before, 0);
}

static void get_span(const struct persistent_ring *ring, struct persistent_span *span)
{
	const struct persistent_ring_state *state = to_compact(ring)->state;
	u64 lock;

	for (;; cpu_relax()) {
		lock = READ_ONCE(state->lock);
		smp_rmb(); /* pairs with persistent_compact_publish() and _clear() */
		span->head = -READ_ONCE(ring->page->data_head);
		span->tail = -READ_ONCE(ring->page->data_tail);
		span->start.next = READ_ONCE(state->tail_stored);
		span->start.dropped = READ_ONCE(state->tail_dropped);
		span->start.clears = READ_ONCE(state->clears);
		span->end.next = READ_ONCE(state->stored);
		span->end.dropped = READ_ONCE(state->dropped);
		smp_rmb(); /* likewise; also orders the head before the records */
		if (!(lock & 1) && lock == READ_ONCE(state->lock))
			break;
	}
	span->end.clears = span->start.clears;
}

static u64 get_horizon(const struct persistent_ring *ring)
{
	u64 reserved;

	smp_rmb(); /* the data first; pairs with the reservations in write.c */
	reserved = persistent_compact_reserved(to_compact(ring));
	return max(reserved - min(reserved, ring->size), to_compact(ring)->floor);
}

/* Not from a span: we may have interrupted the writer that it would wait for. */
static u64 get_progress(const struct persistent_ring *ring, u64 *dropped)
{
	*dropped = READ_ONCE(to_compact(ring)->state->dropped);
	return -READ_ONCE(ring->page->data_head);
}

static void free_ring(struct persistent_ring *ring)
{
	persistent_ring_release(ring);
	kvfree(to_compact(ring)->landmarks);
	if (ring->reserved)
		persistent_slot_free(ring->reserved, persistent_compact_extent(ring->size));
	else
		kvfree(to_compact(ring)->cgroups);
	kfree(to_compact(ring));
}

static const struct persistent_ring_ops ops = {
	.span		= get_span,
	.horizon	= get_horizon,
	.progress	= get_progress,
	.free		= free_ring,
};

static int get_free_memory(struct persistent_compact *compact, int node)
{
	struct persistent_ring *ring = &compact->ring;
	unsigned long i;

	compact->cgroups = kvzalloc_node(persistent_cgroups_size(ring->size), RING_GFP, node);
	if (!compact->cgroups)
		return -ENOMEM;
	for (i = 0; i < persistent_ring_nr_pages(ring); i++) {
		if (!(i % PAGES_PER_LOOK) &&
		    persistent_spare_memory() < ring->size - min_t(u64, ring->size, i * PAGE_SIZE))
			return -ENOMEM;
		ring->pages[i] = alloc_pages_node(node, RING_GFP, 0);
		if (!ring->pages[i] || fatal_signal_pending(current))
			return -ENOMEM;
		cond_resched();
	}
	return 0;
}

/* The writer cannot tell these pages from others, so a record costs the same. */
static int get_reserved_memory(struct persistent_compact *compact)
{
	struct persistent_ring *ring = &compact->ring;
	void *memory = persistent_slot_alloc(persistent_compact_extent(ring->size));
	unsigned long i;

	if (!memory)
		return -ENOMEM;
	ring->reserved = memory;
	for (i = 0; i < persistent_ring_nr_pages(ring); i++)
		ring->pages[i] = vmalloc_to_page(memory + i * PAGE_SIZE);
	compact->cgroups = memory + PAGE_SIZE + ring->size;
	return 0;
}

struct persistent_compact *persistent_compact_alloc(int cpu, u64 size, bool keep, bool survives,
						    struct irq_work *wakeup, const atomic_t *fired)
{
	struct persistent_compact *compact;
	struct persistent_ring *ring;
	int node = cpu_to_node(cpu);

	compact = kzalloc_node(sizeof(*compact), GFP_KERNEL, node);
	if (!compact)
		return NULL;
	compact->keep = keep;
	compact->keep_until = size;
	compact->wakeup = wakeup;
	compact->fired = fired;
	/* At most this much of a wrapped ring is unusable for want of a task. */
	compact->task_interval = min_t(u64, size / 32, SZ_4K);

	ring = &compact->ring;
	ring->ops = &ops;
	ring->format = PERSISTENT_FORMAT_COMPACT;
	ring->cpu = cpu;
	compact->landmarks = kvzalloc_node(persistent_nr_landmarks(size) * sizeof(u64), RING_GFP,
					   node);
	if (!compact->landmarks || persistent_ring_init(ring, size) ||
	    (survives ? get_reserved_memory(compact) : get_free_memory(compact, node)) ||
	    persistent_ring_map(ring))
		goto fail;

	ring->page->data_offset = PAGE_SIZE;
	ring->page->data_size = size;
	compact->state = (void *)ring->page + PERSISTENT_STATE_OFFSET;
	return compact;

fail:
	free_ring(ring);
	return NULL;
}
