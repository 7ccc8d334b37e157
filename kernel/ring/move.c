// SPDX-License-Identifier: GPL-2.0
/*
 * Moving a compact ring's records to one of another size, under a running writer.
 *
 * The new ring takes over the offsets and the counts, so a reader's place holds
 * in either. The bulk is copied from any CPU. The rest is copied on the writer's,
 * by an interrupt that has found no writer under way. That then seals the old
 * ring, with the exchange by which writers reserve room. So a record from an NMI
 * either comes first and makes it try again, or comes later and is sent on.
 *
 * A snapshot is a move that ends with the bulk, and leaves the writer alone.
 */
#include <linux/cpu.h>
#include <linux/kprobes.h>
#include <linux/smp.h>

#include "ring/landmarks.h"
#include "ring/move.h"

/* What is copied between looks at the writer, and at first with interrupts off. */
#define STEP		SZ_16K
#define MAX_EXCHANGES	16

/**
 * struct move - a move under way
 * @from: the old ring
 * @to: the new one
 * @floor: the offset from which the copy is whole
 * @copied: the offset up to which it goes
 * @max_rest: the most to copy with interrupts off
 * @stored: the records before @copied, once @sealed
 * @sealed: the writers have gone over to @to
 */
struct move {
	struct persistent_compact *from;
	struct persistent_compact *to;
	u64 floor;
	u64 copied;
	u64 max_rest;
	u64 stored;
	bool sealed;
};

static u64 tail_of(const struct persistent_compact *compact)
{
	return -READ_ONCE(compact->ring.page->data_tail);
}

/* The bytes that a ring in keep mode holds. */
u64 persistent_compact_used(const struct persistent_compact *compact)
{
	return persistent_compact_reserved(compact) - tail_of(compact);
}

static bool is_cleared(const struct persistent_compact *compact, const struct persistent_hole *hole)
{
	return hole->dropped <= compact->state->tail_dropped;
}

/* Is there room to note one more hole? */
bool persistent_compact_can_move(const struct persistent_compact *compact)
{
	return compact->nr_holes < ARRAY_SIZE(compact->holes) ||
	       is_cleared(compact, &compact->holes[0]);
}

/*
 * Hold a ring in keep mode to @size, if @verdict comes to be agreed. Until then a
 * writer that needs more vetoes it, and goes on. After a grace period comes
 * persistent_compact_heed_cap(), and after another no writer can miss the cap.
 */
void persistent_compact_cap(struct persistent_compact *compact, u64 size, atomic_t *verdict)
{
	/* Pairs with the dependent load in vetoes_cap(). */
	smp_store_release(&compact->verdict, verdict);
	/* A full ring has 0 there, and stays full. */
	cmpxchg(&compact->keep_until, tail_of(compact) + compact->ring.size,
		tail_of(compact) + size);
}

/* The short path knows the limit only through this, and any later value has the cap in it. */
void persistent_compact_heed_cap(struct persistent_compact *compact)
{
	WRITE_ONCE(compact->task_until, 0);
}

/* The verdict must last for another grace period. */
void persistent_compact_uncap(struct persistent_compact *compact, u64 size)
{
	cmpxchg(&compact->keep_until, tail_of(compact) + size,
		tail_of(compact) + compact->ring.size);
	WRITE_ONCE(compact->verdict, NULL);
}

/* Leave out what is too far behind @head to be in both rings. */
static __always_inline void skip_lapped(struct move *move, u64 head)
{
	u64 room = min(move->from->ring.size, move->to->ring.size);

	if (head > move->copied + room) {
		move->copied = head - room;
		move->floor = max(move->floor, move->copied);
	}
}

/* The bytes up to @end are copied. Add their cgroups, and disown what the writer got to first. */
static __always_inline void finish_copy(struct move *move, u64 end)
{
	u64 at, reserved;

	for (at = round_down(end, PERSISTENT_GRAIN); at > move->copied; at -= PERSISTENT_GRAIN)
		WRITE_ONCE(*persistent_compact_cgroup(move->to, at),
			   READ_ONCE(*persistent_compact_cgroup(move->from, at)));
	smp_rmb(); /* the data first; pairs with the reservations in write.c */
	reserved = persistent_compact_reserved(move->from);
	if (reserved - move->copied > move->from->ring.size)
		move->floor = max(move->floor, reserved - move->from->ring.size);
	move->copied = end;
}

/* Oldest first, to get away from a writer that is overwriting. */
static void copy_bulk(struct move *move, u64 head)
{
	const struct persistent_ring *from = &move->from->ring;

	skip_lapped(move, head);
	while (move->copied < head) {
		u64 end = min(head, move->copied + STEP);

		memcpy(persistent_ring_at(&move->to->ring, end), persistent_ring_at(from, end),
		       end - move->copied);
		finish_copy(move, end);
		cond_resched();
	}
}

/* Not by memcpy(): with a probe on that as a source, each try would add a record. */
static __always_inline void copy_rest(struct move *move, u64 end)
{
	const u64 *from = persistent_ring_at(&move->from->ring, end);
	u64 *to = persistent_ring_at(&move->to->ring, end);
	size_t i;

	for (i = 0; i < (end - move->copied) / sizeof(u64); i++)
		WRITE_ONCE(to[i], READ_ONCE(from[i]));
	finish_copy(move, end);
}

static __always_inline bool try_to_seal(struct move *move)
{
	struct persistent_compact *from = move->from, *to = move->to;
	local64_t *reserved = persistent_reserved_head(from->state);
	u64 head = local64_read(reserved);

	barrier();
	/* All that is read from here on is still true if the head is. */
	skip_lapped(move, -head);
	if (-head - move->copied > move->max_rest)
		return false;
	copy_rest(move, -head);

	move->stored = local64_read(&from->stored);
	local64_set(&to->stored, move->stored);
	to->state->stored = move->stored;
	to->state->reserved_head = head;
	to->ring.page->data_head = head;
	to->last_time = from->last_time;

	/* Writers look for the seal only when they have to name their task. */
	WRITE_ONCE(from->task_until, 0);
	barrier();
	return local64_cmpxchg(reserved, head, head - PERSISTENT_SEAL) == head;
}

/* On the ring's CPU with interrupts off, or anywhere if that is offline. */
static notrace void hand_over(void *arg)
{
	struct move *move = arg;
	struct persistent_compact *from = move->from;
	struct persistent_ring_state *state = from->state;
	unsigned int tries;

	if (READ_ONCE(from->nest))
		return;
	for (tries = 0; tries < MAX_EXCHANGES && !move->sealed; tries++)
		move->sealed = try_to_seal(move);
	if (!move->sealed)
		return;

	/* A drop does not move the head, so only now is their number final. */
	local64_add(READ_ONCE(state->dropped), (local64_t *)&move->to->state->dropped);
	/* We may have come between a writer and its second round of publishing. */
	persistent_compact_publish(state, -move->copied, move->stored);
}

NOKPROBE_SYMBOL(hand_over);

static void visit_writer(struct move *move)
{
	cpus_read_lock();
	if (smp_call_function_single(move->from->ring.cpu, hand_over, move, true)) {
		/* Readers spin while the ring's lock is odd. */
		preempt_disable();
		hand_over(move);
		preempt_enable();
	}
	cpus_read_unlock();
}

/* The record that ends at @offset, or NULL if no whole one lies between @floor and there. */
static const struct persistent_record *step_back(const struct persistent_compact *compact,
						 u64 *offset, u64 floor)
{
	const struct persistent_record *record = persistent_ring_at(&compact->ring, *offset);
	unsigned int size = READ_ONCE(record->size);

	if (!size || *offset < floor + size || !IS_ALIGNED(size, sizeof(u64)))
		return NULL;
	if (*offset / STEP != (*offset - size) / STEP)
		cond_resched();
	*offset -= size;
	return record;
}

static u64 oldest_in(const struct persistent_compact *compact, u64 head)
{
	return head - min(head, compact->ring.size);
}

/* Find the task that was last named before @offset, if the old ring still tells. */
static bool task_before(const struct move *move, u64 offset, struct persistent_owner *owner)
{
	const struct persistent_compact *from = move->from;
	u64 floor = max(tail_of(from), oldest_in(from, move->copied));

	/* One that is still written to may be overwriting the answer. */
	if (!move->sealed)
		floor = offset;
	while (offset > from->first_task_until) {
		const u32 *cgroup = persistent_compact_cgroup(from, offset);
		const struct persistent_record *record = step_back(from, &offset, floor);

		if (!record)
			return false;
		if (record->misc & PERSISTENT_RECORD_TASK) {
			owner->task = *(const struct persistent_task *)(record + 1);
			owner->cgroup = *cgroup;
			return true;
		}
	}
	*owner = from->first_task;
	return from->first_task_until;
}

/*
 * Find the oldest whole record in the copy, and the task of those whose name was
 * left behind. The walk goes astray only at a header that has been overwritten
 * since, and what it finds from there on is about records that nobody will read.
 */
static void find_oldest(const struct move *move)
{
	struct persistent_compact *to = move->to;
	u64 floor = max(move->floor, oldest_in(to, move->copied));
	u64 at = move->copied, first_named = at;
	const struct persistent_record *record;

	if (floor == tail_of(move->from)) {
		to->floor = floor;
		to->first_task = move->from->first_task;
		to->first_task_until = move->from->first_task_until;
		return;
	}

	while ((record = step_back(to, &at, floor)))
		if (READ_ONCE(record->misc) & PERSISTENT_RECORD_TASK)
			first_named = at;
	to->floor = at;
	if (task_before(move, first_named, &to->first_task))
		to->first_task_until = first_named;
}

/* A ring in keep mode drops only once it is full, and so after its newest record. */
static void note_holes(const struct move *move)
{
	const struct persistent_compact *from = move->from;
	const struct persistent_hole last = { move->stored, from->state->dropped };
	struct persistent_compact *to = move->to;
	unsigned int i;

	for (i = 0; i < from->nr_holes; i++)
		if (!is_cleared(from, &from->holes[i]) && from->holes[i].next != last.next)
			to->holes[to->nr_holes++] = from->holes[i];
	if (!is_cleared(from, &last) &&
	    last.dropped != persistent_compact_dropped_before(to, last.next))
		to->holes[to->nr_holes++] = last;
}

/**
 * persistent_compact_move() - have a new ring take over from another
 * @from: no clear may come meanwhile. In keep mode, it cannot outgrow @to.
 * @to: unused, and unknown to readers until this returns
 *
 * From now on, what is written to @from goes to @to.
 */
void persistent_compact_move(struct persistent_compact *from, struct persistent_compact *to)
{
	struct move move = {
		.from = from,
		.to = to,
		.floor = tail_of(from),
		.copied = tail_of(from),
		.max_rest = STEP,
	};

	persistent_landmarks_copy(to, from);
	from->successor = to;
	to->keep_until = tail_of(from) + to->ring.size;
	while (!move.sealed) {
		struct persistent_span span;

		from->ring.ops->span(&from->ring, &span);
		copy_bulk(&move, span.head);
		visit_writer(&move);
		/* So that no writer is fast enough to keep us here. */
		move.max_rest += STEP;
		cond_resched();
	}

	find_oldest(&move);
	to->ring.page->data_tail = -to->floor;
	to->state->tail_stored = from->state->tail_stored;
	to->state->tail_dropped = from->state->tail_dropped;
	to->state->clears = from->state->clears;
	to->throttled_before = persistent_compact_throttled(from);
	if (from->keep)
		note_holes(&move);
}

/*
 * Note in @to where a copy of @from is to end: after every record that has been
 * begun, as a trigger's may have been inside another's. @to is of the same size,
 * and has no reader. No clear or resize may come until the copy is done.
 */
void persistent_compact_begin_copy(struct persistent_compact *from, struct persistent_compact *to)
{
	u64 begun = persistent_compact_reserved(from);
	struct persistent_span span;

	/* Writers run with preemption off. */
	for (;; cpu_relax()) {
		from->ring.ops->span(&from->ring, &span);
		if (span.head >= begun)
			break;
	}
	*to->state = (struct persistent_ring_state) {
		.reserved_head = -span.head,
		.dropped = span.end.dropped,
		.stored = span.end.next,
		.tail_stored = span.start.next,
		.tail_dropped = span.start.dropped,
		.clears = span.start.clears,
	};
	to->ring.page->data_head = -span.head;
	to->throttled_before = persistent_compact_throttled(from);
}

/* What the writer overwrites before it is copied is left out, and counts as lost. */
void persistent_compact_copy(struct persistent_compact *from, struct persistent_compact *to)
{
	u64 head = persistent_compact_reserved(to), tail = tail_of(from);
	struct move move = { .from = from, .to = to, .floor = tail, .copied = tail };
	const struct persistent_record *newest = persistent_ring_at(&to->ring, head);

	persistent_landmarks_copy(to, from);
	copy_bulk(&move, head);
	to->first_task_until = 0;
	find_oldest(&move);
	to->ring.page->data_tail = -to->floor;
	to->last_time = head > to->floor ? newest->time : 0;
	to->nr_holes = from->nr_holes;
	memcpy(to->holes, from->holes, sizeof(to->holes));
}

/* No writer knows of @compact any more. Leave it tidy for those who have mapped it. */
void persistent_compact_retire(struct persistent_compact *compact)
{
	WRITE_ONCE(compact->state->reserved_head, compact->ring.page->data_head);
	/* Handlers count these before they find the seal. */
	WRITE_ONCE(compact->successor->throttled_before, persistent_compact_throttled(compact));
	compact->successor = NULL;
	compact->verdict = NULL;
}
