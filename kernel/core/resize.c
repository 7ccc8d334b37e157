// SPDX-License-Identifier: GPL-2.0
/*
 * Giving all the rings of a live event another size, or none of them.
 *
 * Between the commit and the finish, the producer points its handlers at the new
 * rings. Until then the old ones send the records on.
 */
#include <linux/slab.h>

#include "core/budget.h"
#include "core/event.h"
#include "core/resize.h"
#include "core/rings.h"
#include "lib/error.h"
#include "lib/isolation.h"
#include "ring/move.h"

/**
 * struct persistent_resize - a resize under way
 * @event: its lock is held throughout
 * @size: of the new rings
 * @word: what to blame for a refusal; the caller's
 * @verdict: on the caps of rings in keep mode; an enum persistent_verdict
 * @exposed: writers may have come to know of @verdict or @spare
 * @committed: the new rings are in their slots
 * @cpus: the slots that have a spare
 * @spare: for each slot, the ring that is not in it: first the new, then the old
 */
struct persistent_resize {
	struct persistent_event *event;
	u64 size;
	const char *word;
	atomic_t verdict;
	bool exposed;
	bool committed;
	struct cpumask cpus;
	struct persistent_compact *spare[];
};

static struct persistent_compact *in_slot(const struct persistent_event *event, unsigned int index)
{
	struct persistent_ring *ring = persistent_event_ring(event, index);

	return ring ? to_compact(ring) : NULL;
}

static int check_kept(const struct persistent_event *event, u64 size, const char *word,
		      struct persistent_refusal *why)
{
	unsigned int i;

	for (i = 0; event->mode == PERSISTENT_MODE_KEEP && i < event->nr_rings; i++) {
		const struct persistent_compact *compact = in_slot(event, i);
		u64 used = compact ? persistent_compact_used(compact) : 0;

		if (used > size)
			return persistent_refuse(why, -EBUSY, word,
						 "the ring of CPU %u keeps %llu KiB of records, which would not fit; clear the event first",
						 i, DIV_ROUND_UP(used, SZ_1K));
		if (compact && !persistent_compact_can_move(compact))
			return persistent_refuse(why, -EBUSY, word,
						 "the ring of CPU %u has been resized %u times while full; clear the event first",
						 i, compact->nr_holes);
	}
	return 0;
}

static int alloc_rings(struct persistent_resize *resize, struct persistent_refusal *why)
{
	struct persistent_event *event = resize->event;
	u64 cost = persistent_compact_cost(resize->size);
	unsigned int i, nr = 0;
	int err;

	for (i = 0; i < event->nr_rings; i++)
		nr += !!in_slot(event, i);
	err = persistent_budget_charge(event, nr * cost, resize->word, why);
	if (err)
		return err;

	for (i = 0; i < event->nr_rings; i++) {
		if (!in_slot(event, i))
			continue;
		resize->spare[i] = persistent_ring_make(event, i, resize->size);
		if (!resize->spare[i]) {
			persistent_budget_refund(event, nr * cost);
			return persistent_rings_refuse(event, nr, resize->size, resize->word, why);
		}
		cpumask_set_cpu(i, &resize->cpus);
		nr--;
	}
	return 0;
}

/**
 * persistent_resize_prepare() - charge and allocate the new rings
 * @event: one with compact rings
 * @size: a power of two, and at least a page
 * @word: what to blame for a refusal; must last until the commit
 * @why: filled in on failure
 *
 * Return: what persistent_resize_finish() must get in the end, or an ERR_PTR().
 */
struct persistent_resize *persistent_resize_prepare(struct persistent_event *event, u64 size,
						    const char *word,
						    struct persistent_refusal *why)
{
	struct persistent_resize *resize;
	int err;

	lockdep_assert_held(&event->lock);
	resize = kvzalloc(struct_size(resize, spare, event->nr_rings), GFP_KERNEL);
	if (!resize)
		return ERR_PTR(persistent_refuse_nomem(why, word));
	resize->event = event;
	resize->size = size;
	resize->word = word;
	atomic_set(&resize->verdict, PERSISTENT_VERDICT_OPEN);
	if (size == event->buffer_size)
		return resize;

	err = check_kept(event, size, word, why) ?: alloc_rings(resize, why);
	if (err) {
		persistent_resize_finish(resize);
		return ERR_PTR(err);
	}
	return resize;
}

/* Make sure that no ring in keep mode outgrows its new size, or else leave all as they were. */
static int cap_rings(struct persistent_resize *resize, struct persistent_refusal *why)
{
	const struct persistent_event *event = resize->event;
	unsigned int i;
	int err;

	for_each_cpu(i, &resize->cpus)
		persistent_compact_cap(in_slot(event, i), resize->size, &resize->verdict);
	/* Writers run with preemption off. */
	persistent_wait_for_handlers();
	for_each_cpu(i, &resize->cpus)
		persistent_compact_heed_cap(in_slot(event, i));
	persistent_wait_for_handlers();

	err = check_kept(event, resize->size, resize->word, why);
	if (!err && atomic_cmpxchg(&resize->verdict, PERSISTENT_VERDICT_OPEN,
				   PERSISTENT_VERDICT_AGREED) == PERSISTENT_VERDICT_OPEN)
		return 0;

	for_each_cpu(i, &resize->cpus)
		persistent_compact_uncap(in_slot(event, i), resize->size);
	return err ?: persistent_refuse(why, -EBUSY, resize->word,
					"a ring keeps more records than would fit; clear the event first");
}

/* Move the records, and put the new rings in their slots. If this fails, nothing has changed. */
int persistent_resize_commit(struct persistent_resize *resize, struct persistent_refusal *why)
{
	struct persistent_event *event = resize->event;
	unsigned int i;

	lockdep_assert_held(&event->lock);
	if (resize->size == event->buffer_size)
		return 0;

	resize->exposed = true;
	if (event->mode == PERSISTENT_MODE_KEEP && resize->size < event->buffer_size) {
		int err = cap_rings(resize, why);

		if (err)
			return err;
	}

	for_each_cpu(i, &resize->cpus) {
		struct persistent_compact *old = in_slot(event, i);

		persistent_compact_move(old, resize->spare[i]);
		rcu_assign_pointer(event->rings[i], &resize->spare[i]->ring);
		resize->spare[i] = old;
		/* Whoever sees this, and maps the slot again, gets the new ring. */
		smp_store_release(&old->state->replaced, 1);
		/* Readers that wait have asked only the old ring to wake them. */
		persistent_notify_now(&event->notify);
	}
	WRITE_ONCE(event->buffer_size, resize->size);
	resize->committed = true;
	return 0;
}

/* After a commit or in its place. A ring that is still mapped stays, and stays charged. */
void persistent_resize_finish(struct persistent_resize *resize)
{
	unsigned int i;

	lockdep_assert_held(&resize->event->lock);
	if (resize->exposed)
		persistent_wait_for_handlers();
	for_each_cpu(i, &resize->cpus) {
		struct persistent_compact *spare = resize->spare[i];

		if (resize->committed)
			persistent_compact_retire(spare);
		spare->ring.payer = resize->event;
		persistent_ring_put(&spare->ring);
	}
	kvfree(resize);
}
