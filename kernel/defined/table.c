// SPDX-License-Identifier: GPL-2.0
/*
 * An event's list of sources, which only grows: a record names its source by
 * index, and may be read long after that has been removed.
 *
 * Readers take no lock, so a table that has been outgrown stays until the event
 * goes. Each is at least twice the last, so together they are less than the newest.
 */
#include <linux/slab.h>

#include "core/budget.h"
#include "defined/table.h"
#include "lib/error.h"
#include "ring/expand.h"

/**
 * struct persistent_table - room for sources
 * @older: the one that it took over from, or NULL
 * @room: how many fit
 * @sources: what readers see. As many pointers to taps follow.
 */
struct persistent_table {
	struct persistent_table *older;
	unsigned int room;
	struct persistent_event_source sources[];
};

static size_t table_size(unsigned int room)
{
	return sizeof(struct persistent_table) +
	       room * (sizeof(struct persistent_event_source) + sizeof(struct persistent_tap *));
}

/* For @nr sources in all. Returns NULL if they fit as it is, or a table to commit or discard. */
struct persistent_table *persistent_table_prepare(struct persistent_event *event, unsigned int nr,
						  const char *word, struct persistent_refusal *why)
{
	const struct persistent_table *now = defined_of(event)->table;
	unsigned int room = now ? max(nr, 2 * now->room) : nr;
	struct persistent_table *table;
	int err;

	if (now && nr <= now->room)
		return NULL;
	err = persistent_budget_charge(event, table_size(room), word, why);
	if (err)
		return ERR_PTR(err);
	table = kvzalloc(table_size(room), GFP_KERNEL);
	if (!table) {
		persistent_budget_refund(event, table_size(room));
		return ERR_PTR(persistent_refuse_nomem(why, word));
	}
	table->room = room;
	return table;
}

void persistent_table_discard(struct persistent_event *event, struct persistent_table *table)
{
	if (IS_ERR_OR_NULL(table))
		return;
	persistent_budget_refund(event, table_size(table->room));
	kvfree(table);
}

void persistent_table_commit(struct persistent_event *event, struct persistent_table *table)
{
	struct persistent_defined *defined = defined_of(event);
	struct persistent_tap **taps;
	unsigned int i;

	if (!table)
		return;
	taps = (void *)(table->sources + table->room);
	for (i = 0; i < event->nr_sources; i++) {
		table->sources[i] = defined->table->sources[i];
		taps[i] = defined->taps[i];
	}
	table->older = defined->table;
	defined->table = table;

	raw_spin_lock_irq(&event->count_lock);
	defined->taps = taps;
	raw_spin_unlock_irq(&event->count_lock);
	/* Pairs with persistent_event_source(). */
	smp_store_release(&event->sources, table->sources);
}

/* There is room, and @tap has the next index. It must write no record before this. */
void persistent_table_append(struct persistent_tap *tap)
{
	const struct persistent_source *source = tap->source;
	struct persistent_event *event = tap->event;
	struct persistent_defined *defined = defined_of(event);

	lockdep_assert_held(&event->lock);
	defined->table->sources[tap->index] = (struct persistent_event_source) {
		.name = source->name,
		.config = source->attr.config,
		.sample_type = PERSISTENT_SAMPLE_TYPE |
			       (source_is_trace(source) ? PERF_SAMPLE_RAW : 0) |
			       (defined->callchain && !tap->is_mark ? PERF_SAMPLE_CALLCHAIN : 0),
		.format = source->format,
		.format_name = source->format_name,
	};
	raw_spin_lock_irq(&event->count_lock);
	defined->taps[tap->index] = tap;
	/* Pairs with persistent_event_nr_sources(). */
	smp_store_release(&event->nr_sources, tap->index + 1);
	raw_spin_unlock_irq(&event->count_lock);
}

void persistent_table_free(struct persistent_defined *defined)
{
	while (defined->table) {
		struct persistent_table *older = defined->table->older;

		kvfree(defined->table);
		defined->table = older;
	}
}
