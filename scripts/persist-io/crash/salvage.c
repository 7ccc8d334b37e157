// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the records of a compact ring whose memory may be damaged anywhere.
 *
 * A record has no checksum, which would cost every hit. So it is taken if its source, its parts,
 * its size and its time all agree with what is known, and it leads to another such. After
 * damage, the walk tries each word. A bit that has flipped elsewhere in a record goes unseen.
 */
#include <stdint.h>
#include <stdlib.h>

#include "crash/old_ring.h"

#define WORD sizeof(u64)
/* The most that writers who interrupt each other are taken to have begun. */
#define MAX_UNFINISHED (1024 * 1024)
/* As much of a record as looks_sound() reads. */
#define LOOKED_AT (sizeof(struct persistent_record) + sizeof(struct persistent_task) + 2 * WORD)
#define PARTS (PERSISTENT_RECORD_TASK | PERSISTENT_RECORD_PERIOD | PERSISTENT_RECORD_CALLCHAIN | \
	       PERSISTENT_RECORD_RAW)

struct find {
	u64 end;		/* its offset */
	bool is_after_damage;	/* in time */
	bool is_misdated;
};

struct salvage {
	const struct old_ring *ring;
	const struct expectation *expected;
	u64 head;
	u64 floor;		/* older bytes were cleared, overwritten or never there */
	bool has_state;		/* the header page is sound */
	bool starts_at_floor;	/* a record does, so any bytes left over there are damage */
	bool is_unfinished;
	bool ends_in_damage;
	struct buf finds;	/* newest first */
};

static const struct persistent_record *record_at(const struct salvage *salvage, u64 end)
{
	return old_ring_at(salvage->ring, end);
}

static bool has_its_parts(const struct persistent_record *record, const struct perf_event_attr *attr)
{
	const u16 misc = record->misc, mode = misc & ~PARTS;
	size_t size = sizeof(*record);

	if ((mode != PERF_RECORD_MISC_KERNEL && mode != PERF_RECORD_MISC_USER) ||
	    !(misc & PERSISTENT_RECORD_RAW) != !(attr->sample_type & PERF_SAMPLE_RAW) ||
	    !(misc & PERSISTENT_RECORD_CALLCHAIN) != !(attr->sample_type & PERF_SAMPLE_CALLCHAIN))
		return false;
	size += misc & PERSISTENT_RECORD_TASK ? sizeof(struct persistent_task) : 0;
	size += misc & PERSISTENT_RECORD_PERIOD ? WORD : 0;
	if (misc & PERSISTENT_RECORD_CALLCHAIN) {
		const u64 depth = size < record->size ? load_u64((const u8 *)record + size) : UINT64_MAX;

		if (depth > UINT16_MAX)
			return false;
		size += (1 + depth) * WORD;
	}
	return misc & PERSISTENT_RECORD_RAW ? size < record->size : size == record->size;
}

/* Whether a record could end there, if it need not lie above the floor. */
static bool looks_sound(const struct salvage *salvage, u64 end)
{
	const struct persistent_record *record = record_at(salvage, end);
	const struct expectation *expected = salvage->expected;

	return record->size >= sizeof(*record) && record->size <= MAX_COMPACT_RECORD && !(record->size % WORD) &&
	       record->size <= salvage->ring->size && record->source < expected->nr_sources &&
	       expected->attrs[record->source] && record->time >= expected->earliest &&
	       record->time <= expected->latest && has_its_parts(record, expected->attrs[record->source]);
}

/* Whether the next record's start is whole enough to show that one ends there. */
static bool leads_on(const struct salvage *salvage, u64 end)
{
	const u64 start = end - record_at(salvage, end)->size;

	return start - salvage->floor < (salvage->starts_at_floor ? WORD : LOOKED_AT) || looks_sound(salvage, start);
}

static bool is_record(const struct salvage *salvage, u64 end)
{
	return looks_sound(salvage, end) && record_at(salvage, end)->size <= end - salvage->floor;
}

/* A size that has grown by a flipped bit takes in other records, and may still lead to one. */
static bool hides_another(const struct salvage *salvage, u64 end)
{
	const struct persistent_record *record = record_at(salvage, end);

	for (u32 bit = WORD; bit < record->size; bit *= 2) {
		const u64 inner = end - (record->size ^ bit);

		if (record->size & bit && (record->size ^ bit) >= sizeof(*record) && is_record(salvage, inner) &&
		    record_at(salvage, inner)->time <= record->time && leads_on(salvage, inner))
			return true;
	}
	return false;
}

/* With no sound header, the ring ends at its newest record, and may go all the way round. */
static void guess_head(struct salvage *salvage)
{
	const u64 size = salvage->ring->size;
	u64 newest = 0;

	salvage->head = 2 * size;
	for (u64 end = 2 * size; end > size; end -= WORD) {
		if (looks_sound(salvage, end) && record_at(salvage, end)->time > newest && leads_on(salvage, end)) {
			newest = record_at(salvage, end)->time;
			salvage->head = end;
		}
	}
	salvage->floor = salvage->head - size;
}

static void read_state(struct salvage *salvage)
{
	const struct old_ring *ring = salvage->ring;
	const struct persistent_ring_state *state = ring->state;
	/* The lowest bit is the seal of a resize. */
	const u64 head = -ring->page->data_head, begun = -state->reserved_head & ~1ULL;
	const u64 tail = -ring->page->data_tail, lapped = begun - (begun < ring->size ? begun : ring->size);

	salvage->floor = tail > lapped ? tail : lapped;
	salvage->head = head;
	salvage->has_state = ring->page->data_size == ring->size && ring->page->data_offset == ring->page_size &&
			     !((head | begun | tail) % WORD) && begun - head <= MAX_UNFINISHED && tail <= head &&
			     salvage->floor <= head && state->tail_stored <= state->stored &&
			     state->stored <= head / sizeof(struct persistent_record) + 1 &&
			     (head == tail || begun == head || is_record(salvage, head));
	salvage->is_unfinished = salvage->has_state && begun != head;
	salvage->starts_at_floor = salvage->has_state && tail >= lapped;
	if (!salvage->has_state) {
		salvage->floor = 0;
		guess_head(salvage);
	}
}

static struct find *finds_of(const struct salvage *salvage, size_t *count)
{
	*count = salvage->finds.length / sizeof(struct find);
	return (struct find *)salvage->finds.data;
}

static void mark_damage(struct salvage *salvage)
{
	size_t count;
	struct find *finds = finds_of(salvage, &count);

	if (count)
		finds[count - 1].is_after_damage = true;
	else
		salvage->ends_in_damage = true;
}

static void walk(struct salvage *salvage)
{
	u64 end = salvage->head, good = end;

	while (end > salvage->floor) {
		/* The oldest of a ring that has wrapped is cut off, and that is no damage. */
		if (end == good && !salvage->starts_at_floor && !is_record(salvage, end) &&
		    (looks_sound(salvage, end) || end - salvage->floor < LOOKED_AT))
			return;
		/* One that leads nowhere may have a wrong size, which would give it others' bytes. */
		if (!is_record(salvage, end) || !leads_on(salvage, end)) {
			mark_damage(salvage);
			end -= WORD;
			continue;
		}
		/* All of it goes: what looks like a record inside may be the arguments of a system call. */
		if (hides_another(salvage, end))
			mark_damage(salvage);
		else
			buf_add(&salvage->finds, &(struct find){ .end = end }, sizeof(struct find));
		end -= record_at(salvage, end)->size;
		good = end;
	}
}

/*
 * A ring is in order of time. So the longest run that is, is taken, and the rest are not: one
 * time that is far too early must not make all the older records seem too late.
 */
static void find_misdated(struct salvage *salvage)
{
	size_t count, length = 0;
	struct find *finds = finds_of(salvage, &count);
	size_t *lasts = xcalloc(count + 1, sizeof(*lasts)), *before = xcalloc(count + 1, sizeof(*before));

	for (size_t i = 0; i < count; i++) {
		const u64 time = record_at(salvage, finds[i].end)->time;
		size_t low = length && record_at(salvage, finds[lasts[length - 1]].end)->time >= time ? length : 0;

		for (size_t high = length; low < high;) {
			const size_t middle = low + (high - low) / 2;

			if (record_at(salvage, finds[lasts[middle]].end)->time >= time)
				low = middle + 1;
			else
				high = middle;
		}
		before[i] = low ? lasts[low - 1] : 0;
		lasts[low] = i;
		length += low == length;
		finds[i].is_misdated = true;
	}
	for (size_t i = length ? lasts[length - 1] : 0; length--; i = before[i])
		finds[i].is_misdated = false;
	free(lasts);
	free(before);
}

/* What is missing since the last record that was given. */
struct missing {
	u64 count;		/* or PERSISTENT_UNKNOWN */
	u32 flags;
};

static void give_gap(struct frames *frames, struct missing *missing)
{
	frames_add_gap(frames, missing->count, missing->flags);
	*missing = (struct missing){};
}

/* What came before the oldest find: the records that were overwritten, or damage. */
static struct missing missing_before(struct frames *frames, const struct salvage *salvage)
{
	const struct persistent_ring_state *state = salvage->ring->state;
	/* While the lock is odd, the count may be behind the head. */
	bool is_exact = salvage->has_state && !salvage->ends_in_damage && !(state->lock & 1);
	size_t count;
	const struct find *finds = finds_of(salvage, &count);

	for (size_t i = 0; i < count; i++)
		is_exact &= !finds[i].is_after_damage;
	if (!salvage->has_state)
		return (struct missing){ PERSISTENT_UNKNOWN, GAP_BAD_MEMORY };

	frames->position = (struct persistent_position){
		.next = state->stored - (count < state->stored ? count : state->stored),
		.dropped = state->tail_dropped,
		.clears = state->clears,
	};
	if (is_exact && frames->position.next > state->tail_stored)
		return (struct missing){ frames->position.next - state->tail_stored, 0 };
	return (struct missing){ is_exact || salvage->starts_at_floor ? 0 : PERSISTENT_UNKNOWN, 0 };
}

static void give(struct frames *frames, const struct salvage *salvage)
{
	const struct old_ring *ring = salvage->ring;
	struct missing missing = missing_before(frames, salvage);
	const struct missing damage = { PERSISTENT_UNKNOWN, GAP_BAD_MEMORY };
	struct persistent_owner owner;
	bool has_owner = false;
	size_t count;
	const struct find *finds = finds_of(salvage, &count);

	while (count--) {
		const struct find *find = &finds[count];
		const struct persistent_record *record = record_at(salvage, find->end);

		/* The damage may have held the record that named the task. */
		if (find->is_after_damage) {
			missing = damage;
			has_owner = false;
		}
		if (record->misc & PERSISTENT_RECORD_TASK) {
			memcpy(&owner.task, record + 1, sizeof(owner.task));
			owner.cgroup = ring->cgroups[(find->end & (ring->size - 1)) / CGROUP_GRAIN];
			has_owner = true;
		}
		if (!has_owner || find->is_misdated) {
			missing.count = add_lost(missing.count, 1);
			missing.flags |= find->is_misdated ? GAP_BAD_MEMORY : 0;
			frames->position.next++;
			continue;
		}
		give_gap(frames, &missing);
		frames_add_compact(frames, record, &owner, salvage->expected->attrs[record->source]->config,
				   ring->entry->cpu);
	}

	if (salvage->ends_in_damage)
		missing = damage;
	give_gap(frames, &missing);
	if (salvage->has_state && ring->state->dropped > ring->state->tail_dropped) {
		frames->position.dropped = ring->state->dropped;
		frames_add_gap(frames, ring->state->dropped - ring->state->tail_dropped, 0);
	}
	if (salvage->is_unfinished)
		frames_add_gap(frames, PERSISTENT_UNKNOWN, GAP_UNFINISHED);
}

void salvage_compact(struct frames *frames, const struct old_ring *ring, const struct expectation *expected)
{
	struct salvage salvage = { .ring = ring, .expected = expected };

	read_state(&salvage);
	walk(&salvage);
	find_misdated(&salvage);
	give(frames, &salvage);
	buf_free(&salvage.finds);
}
