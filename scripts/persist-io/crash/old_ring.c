// SPDX-License-Identifier: GPL-2.0
/* Puts a ring together from the runs of memory that its book lists, and reads one of perf's. */
#include <stdint.h>
#include <stdlib.h>

#include "crash/old_ring.h"

#define MAX_RECORD (UINT16_MAX + 1)

/* The three parts of a ring's memory, as its extents fill them. */
struct filling {
	u8 *to[2];
	u64 left[2];
};

static bool fill(struct filling *filling, const struct memory *memory, struct persistent_extent extent)
{
	for (size_t i = 0; i < ARRAY_SIZE(filling->to); i++) {
		const u64 part = extent.size < filling->left[i] ? extent.size : filling->left[i];

		/* makedumpfile leaves out the pages that hold only zeros. */
		memory->read(memory, extent.address, filling->to[i], part);
		filling->to[i] += part;
		filling->left[i] -= part;
		extent.address += part;
		extent.size -= part;
	}
	return !extent.size;
}

static bool load(struct old_ring *ring, const struct remains *remains, const struct entry *entry, u64 *budget)
{
	const struct persistent_ring_entry *told = entry->data;
	const u64 size = told->data_size;
	const u64 cgroups = told->format == PERSISTENT_FORMAT_COMPACT ? size / CGROUP_GRAIN * sizeof(u32) : 0;
	const struct persistent_extent *extents;
	struct filling filling;
	bool is_sound = true;
	size_t length;
	u8 *bytes;

	if (size < remains->page_size || size & (size - 1) || size > remains->memory->size || size > *budget ||
	    told->format > PERSISTENT_FORMAT_SIDEBAND)
		return false;
	extents = (void *)remains_text(remains, entry->event, PERSISTENT_TEXT_EXTENTS, 0, entry->book, &length);
	if (!extents)
		return false;
	*budget -= size;

	bytes = xcalloc(remains->page_size + size + MAX_RECORD + cgroups, 1);
	*ring = (struct old_ring){
		.entry = told,
		.page_size = remains->page_size,
		.page = (void *)bytes,
		.state = (void *)(bytes + PERSISTENT_STATE_OFFSET),
		.data = bytes + remains->page_size,
		.cgroups = (void *)(bytes + remains->page_size + size + MAX_RECORD),
		.size = size,
	};
	filling = (struct filling){ { bytes, (u8 *)ring->cgroups }, { remains->page_size + size, cgroups } };
	for (size_t i = 0; i < length / sizeof(*extents); i++)
		is_sound &= fill(&filling, remains->memory, extents[i]);
	free((void *)extents);
	memcpy(ring->data + size, ring->data, size < MAX_RECORD ? size : MAX_RECORD);
	if (is_sound && !filling.left[0])
		return true;
	free(bytes);
	return false;
}

bool old_ring_load(struct old_ring *ring, const struct remains *remains, u64 event, u32 index, u64 *budget)
{
	const struct entries all = remains_find(remains, event, PERSISTENT_ENTRY_RING, index);

	/* There are several in the middle of a resize, and while a replaced one is mapped. */
	for (size_t i = 0; i < all.count; i++) {
		if (!load(ring, remains, &all.each[i], budget))
			continue;
		if (i + 1 == all.count || ring->state->replaced != 1)
			return true;
		free(ring->page);
	}
	return false;
}

static bool is_perf_record(const struct perf_event_header *record, u64 room)
{
	return record->type && record->type < 64 && record->size >= sizeof(*record) && !(record->size % 8) &&
	       record->size <= room;
}

/* A side-band ring. perf never overwrites one. */
static void salvage_forward(struct frames *frames, const struct old_ring *ring)
{
	const u64 head = ring->page->data_head & ~7ULL;
	u64 at = head <= ring->size ? 0 : ring->page->data_tail & ~7ULL;

	frames->position.next = at;
	while (at != head && head - at <= ring->size) {
		const struct perf_event_header *record = (const void *)(ring->data + (at & (ring->size - 1)));

		if (!is_perf_record(record, head - at))
			break;
		frames_add_perf(frames, record);
		at += record->size;
	}
}

/*
 * perf moves its head after it has written, so the oldest bytes may be those of a record that it
 * had begun. Nothing tells how many, so as many as the longest in the ring are left out.
 */
void salvage_perf(struct frames *frames, const struct old_ring *ring)
{
	const u64 head = -ring->page->data_head & ~7ULL, room = head < ring->size ? head : ring->size;
	struct buf ends = {};
	u64 used = 0, longest = 0;
	const u64 *end;

	if (ring->entry->format == PERSISTENT_FORMAT_SIDEBAND) {
		salvage_forward(frames, ring);
		return;
	}
	for (const struct perf_event_header *record; used < room; used += record->size) {
		record = old_ring_at(ring, head - used);
		if (!is_perf_record(record, room - used))
			break;
		buf_u64(&ends, head - used);
		longest = record->size > longest ? record->size : longest;
	}
	for (; ends.length && head > ring->size && used + longest > ring->size; ends.length -= sizeof(*end))
		used = head - load_u64(ends.data + ends.length - sizeof(*end));

	frames->position.next = head - used;
	frames_add_gap(frames, used < head ? PERSISTENT_UNKNOWN : 0, head <= ring->size ? GAP_BAD_MEMORY : 0);
	for (end = (const void *)ends.data; ends.length; ends.length -= sizeof(*end))
		frames_add_perf(frames, old_ring_at(ring, end[ends.length / sizeof(*end) - 1]));
	buf_free(&ends);
}
