// SPDX-License-Identifier: GPL-2.0
/*
 * The memory for snapshots. An event that expects them has it from the start,
 * since a trigger may well fire because the machine has none left.
 */
#include <linux/slab.h>

#include "core/budget.h"
#include "lib/error.h"
#include "snapshot/places.h"

/* A place, and the event that it is lent to, with its logbook. */
static u64 base_cost(const struct persistent_event *event)
{
	return sizeof(struct persistent_place) + 2 * event->nr_rings * sizeof(void *) +
	       PERSISTENT_EVENT_COST + PAGE_SIZE;
}

static void free_place(struct persistent_event *event, struct persistent_place *place)
{
	u64 cost = base_cost(event) + place->maps_size;
	unsigned int i;

	for (i = 0; i < event->nr_rings; i++) {
		if (!place->rings[i])
			continue;
		place->rings[i]->ring.ops->free(&place->rings[i]->ring);
		cost += persistent_compact_cost(place->size);
	}
	list_del(&place->node);
	kvfree(place);
	persistent_budget_refund(event, cost);
}

/* It is empty, and tidying frees it if it stays unwanted. */
static struct persistent_place *add_place(struct persistent_snapshots *snapshots, u64 size,
					  const char *word, struct persistent_refusal *why)
{
	struct persistent_event *event = snapshots->event;
	int err = persistent_budget_charge(event, base_cost(event), word, why);
	struct persistent_place *place;

	if (err)
		return ERR_PTR(err);
	place = kvzalloc(struct_size(place, rings, event->nr_rings), GFP_KERNEL);
	if (!place) {
		persistent_budget_refund(event, base_cost(event));
		return ERR_PTR(persistent_refuse_nomem(why, word));
	}
	place->size = size;
	list_add_tail(&place->node, &snapshots->places);
	return place;
}

/* What @place lacks. For NULL, what a new one with rings of @size would. */
static u64 shortfall(const struct persistent_event *event, const struct persistent_place *place,
		     u64 size, u64 maps_size)
{
	u64 cost = maps_size - min(maps_size, place ? place->maps_size : 0);
	unsigned int i;

	for (i = 0; i < event->nr_rings; i++)
		if (persistent_event_ring(event, i) && !(place && place->rings[i]))
			cost += persistent_compact_cost(size);
	return cost;
}

/* The live event may have gained CPUs or maps since the last time. */
static int furnish(struct persistent_event *event, struct persistent_place *place, u64 maps_size,
		   const char *word, struct persistent_refusal *why)
{
	u64 cost = shortfall(event, place, place->size, maps_size);
	int err = cost ? persistent_budget_charge(event, cost, word, why) : 0;
	unsigned int i;

	if (err)
		return err;
	place->maps_size = max(place->maps_size, maps_size);
	for (i = 0; i < event->nr_rings; i++) {
		if (!persistent_event_ring(event, i) || place->rings[i])
			continue;
		place->rings[i] = persistent_compact_alloc(i, place->size,
							   event->mode == PERSISTENT_MODE_KEEP,
							   false, NULL, NULL);
		if (!place->rings[i]) {
			persistent_budget_refund(event, shortfall(event, place, place->size, 0));
			return persistent_refuse_nomem(why, word);
		}
	}
	return 0;
}

/* Have all the places that the event needs once its rings are of @size. Tidying must follow. */
int persistent_places_prepare(struct persistent_snapshots *snapshots, u64 size, u64 maps_size,
			      const char *word, struct persistent_refusal *why)
{
	struct persistent_event *event = snapshots->event;
	unsigned int wanted = snapshots->limit;
	struct persistent_place *place;
	u64 cost;
	int err;

	list_for_each_entry(place, &snapshots->places, node) {
		if (place->size != size || !wanted)
			continue;
		err = furnish(event, place, maps_size, word, why);
		if (err)
			return err;
		wanted--;
	}

	/* So that a refusal comes before any is taken, and tells of all that is needed. */
	cost = wanted * (base_cost(event) + shortfall(event, NULL, size, maps_size));
	err = cost ? persistent_budget_charge(event, cost, word, why) : 0;
	if (!err)
		persistent_budget_refund(event, cost);
	for (; wanted && !err; wanted--) {
		place = add_place(snapshots, size, word, why);
		err = PTR_ERR_OR_ZERO(place) ?: furnish(event, place, maps_size, word, why);
	}
	return err;
}

/* Free what the event, as it now is, has no use for. */
void persistent_places_tidy(struct persistent_snapshots *snapshots)
{
	struct persistent_event *event = snapshots->event;
	struct persistent_place *place, *next;

	list_for_each_entry_safe(place, next, &snapshots->places, node) {
		if (place->lent)
			continue;
		if (place->size != event->buffer_size ||
		    !(snapshots->reserved || snapshots->taking)) {
			free_place(event, place);
		} else if (place->maps_size > snapshots->maps_size) {
			persistent_budget_refund(event, place->maps_size - snapshots->maps_size);
			place->maps_size = snapshots->maps_size;
		}
	}
}

static struct persistent_place *find_idle(struct persistent_snapshots *snapshots)
{
	struct persistent_place *place;

	/* Those of another size are freed as soon as they are idle. */
	list_for_each_entry(place, &snapshots->places, node)
		if (!place->lent)
			return place;
	return NULL;
}

/* To give it back, clear its @lent. Tidying must follow that, or a failure. */
struct persistent_place *persistent_place_lend(struct persistent_snapshots *snapshots,
					       struct persistent_refusal *why)
{
	struct persistent_event *event = snapshots->event;
	struct persistent_place *place;
	int err;

	lockdep_assert_held(&event->lock);
	place = find_idle(snapshots) ?: add_place(snapshots, event->buffer_size, event->name, why);
	err = PTR_ERR_OR_ZERO(place) ?:
	      furnish(event, place, snapshots->maps_size, event->name, why);
	if (err)
		return ERR_PTR(err);
	place->lent = true;
	return place;
}
