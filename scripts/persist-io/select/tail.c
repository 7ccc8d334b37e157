// SPDX-License-Identifier: GPL-2.0
/* --tail in one pass. A second would not find the same records in a live ring. */
#include <stdint.h>
#include <stdlib.h>

#include "select/tail.h"

struct held {
	struct held *next;
	struct item item;
	char comm[COMM_SIZE];
	u64 record[];
};

static const void *moved(const void *part, const struct item *from, const struct held *to)
{
	return part ? (const u8 *)to->record + ((const u8 *)part - (const u8 *)from->record) : NULL;
}

static struct held *hold(const struct item *item)
{
	const size_t size = item->record ? item->record->size : 0;
	const size_t names = item->nr_frames * sizeof(*item->frames);
	struct held *held = xreallocarray(NULL, 1, sizeof(*held) + size + names);
	struct sample *sample = &held->item.sample;

	held->next = NULL;
	held->item = *item;
	if (item->comm)
		held->item.comm = memcpy(held->comm, item->comm, COMM_SIZE);
	if (!size)
		return held;
	held->item.record = memcpy(held->record, item->record, size);
	if (item->frames)
		held->item.frames = memcpy((u8 *)held->record + size, item->frames, names);
	sample->raw = moved(sample->raw, item, held);
	sample->chain = moved(sample->chain, item, held);
	sample->values = moved(sample->values, item, held);
	sample->values_end = moved(sample->values_end, item, held);
	sample->time_word = moved(sample->time_word, item, held);
	return held;
}

static bool is_selected(const struct item *item, enum item_kind kind)
{
	return item->kind == kind && !item->is_unselected;
}

void tail_add(struct tail *tail, const struct item *item)
{
	struct held *held = hold(item);

	*(tail->first ? &tail->last->next : &tail->first) = held;
	tail->last = held;
	tail->count += is_selected(item, ITEM_SAMPLE);
}

struct item *tail_take(struct tail *tail)
{
	const bool is_too_early = tail->count > tail->wanted;
	struct item *item;
	bool is_open;

	free(tail->taken);
	tail->taken = NULL;
	if (!tail->first)
		return NULL;
	item = &tail->first->item;
	is_open = is_selected(item, ITEM_SAMPLE) || is_selected(item, ITEM_GAP);
	if (is_open && !is_too_early && !tail->is_complete)
		return NULL;

	tail->taken = tail->first;
	tail->first = tail->first->next;
	tail->count -= is_selected(item, ITEM_SAMPLE);
	/* What a full ring has lost since its last record may be later than any. */
	if (is_open && is_too_early && item->gap_to != UINT64_MAX)
		item->is_unselected = true;
	return item;
}

void tail_free(struct tail *tail)
{
	tail->is_complete = true;
	while (tail_take(tail))
		;
}
