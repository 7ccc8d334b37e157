// SPDX-License-Identifier: GPL-2.0
/*
 * The two halves of the reserved memory: this boot records in one, while the last
 * boot's waits in the other. A boot has a slot only while it has events in it.
 */
#include <linux/bitmap.h>
#include <linux/mutex.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "book/region.h"
#include "book/slot.h"
#include "lib/error.h"

#define NR_SLOTS	2

/* Which slot to take: the one with the lower of these, and then the older. */
enum worth { EMPTY, SAVED, UNLABELLED, SHUT_DOWN, CRASHED };

/**
 * struct slot - as its label describes it
 * @base: its first page
 * @boot_id: who wrote the label
 * @boot: the part of the label that every version has
 * @is_saved: it has been recovered
 */
static struct slot {
	void *base;
	uuid_t boot_id;
	struct persistent_boot boot;
	bool is_saved;
} slots[NR_SLOTS];

/* Guards all of this file's data. Nothing of ours is taken inside it. */
static DEFINE_MUTEX(slots_lock);
static struct slot *own;
/* A bit for each page of @own that is in use. */
static unsigned long *used;

static size_t slot_size(void)
{
	return persistent_region.size / NR_SLOTS;
}

static unsigned long nr_pages(void)
{
	return slot_size() >> PAGE_SHIFT;
}

static struct persistent_sheet *label_of(const struct slot *slot, unsigned int which)
{
	return slot->base + which * (slot_size() - PAGE_SIZE);
}

/* One after the other, so that the slot always has one whole. */
static void write_labels(struct slot *slot)
{
	unsigned int i;

	slot->boot_id = persistent_boot_id;
	slot->is_saved = false;
	for (i = 0; i < PERSISTENT_NR_LABELS; i++) {
		struct persistent_sheet *sheet = label_of(slot, i);

		persistent_sheet_wipe(sheet, PAGE_SIZE);
		persistent_sheet_init(sheet, 0, 0);
		persistent_entry_write((void *)(sheet + 1),
				       PERSISTENT_CONTENT(PERSISTENT_ENTRY_BOOT, &slot->boot));
	}
}

static void __init look_at(struct slot *slot)
{
	bool has_label = false;
	unsigned int i;

	for (i = 0; i < PERSISTENT_NR_LABELS; i++) {
		const struct persistent_sheet *sheet = label_of(slot, i);

		if (!has_label)
			has_label = persistent_sheet_read_label(sheet, &slot->boot_id, &slot->boot);
		slot->is_saved |= sheet->saved == PERSISTENT_SHEET_SAVED;
	}
	/* An empty label from this boot, of a module that was unloaded, tells what that found. */
	if (has_label && (slot->boot.sequence || uuid_equal(&slot->boot_id, &persistent_boot_id)))
		return;

	if (has_label)
		slot->boot.found = PERSISTENT_FOUND_LABEL;
	else if (memchr_inv(label_of(slot, 0), 0, PAGE_SIZE) ||
		 memchr_inv(label_of(slot, 1), 0, PAGE_SIZE))
		slot->boot.found = PERSISTENT_FOUND_NOISE;
	else
		slot->boot.found = PERSISTENT_FOUND_ZEROS;
	/* So the next boot can tell whether the memory was kept. The rest may yet be salvaged. */
	write_labels(slot);
}

void __init persistent_slots_init(void)
{
	unsigned int i;

	for (i = 0; persistent_region.base && i < NR_SLOTS; i++) {
		slots[i].base = persistent_region.base + i * slot_size();
		look_at(&slots[i]);
	}
}

static enum worth worth_of(const struct slot *slot)
{
	const struct persistent_boot *boot = &slot->boot;

	if (!boot->sequence)
		return boot->found == PERSISTENT_FOUND_LABEL ? EMPTY : UNLABELLED;
	if (slot->is_saved)
		return SAVED;
	return boot->ending >= PERSISTENT_ENDING_RESTART &&
	       boot->ending <= PERSISTENT_ENDING_POWER_OFF ? SHUT_DOWN : CRASHED;
}

static struct slot *choose(void)
{
	if (worth_of(&slots[0]) != worth_of(&slots[1]))
		return &slots[worth_of(&slots[1]) < worth_of(&slots[0])];
	return &slots[slots[1].boot.sequence < slots[0].boot.sequence];
}

/* PERSISTENT_RESERVED_*: what taking one now would mean. */
u32 persistent_slots_state(void)
{
	u32 state = 0;

	mutex_lock(&slots_lock);
	if (persistent_region.base && !own) {
		if (max(worth_of(&slots[0]), worth_of(&slots[1])) >= SHUT_DOWN)
			state |= PERSISTENT_RESERVED_WAITING;
		if (worth_of(choose()) >= UNLABELLED)
			state |= PERSISTENT_RESERVED_DEAR;
		if (worth_of(choose()) >= SHUT_DOWN)
			state |= PERSISTENT_RESERVED_FULL;
	}
	mutex_unlock(&slots_lock);
	return state;
}

/* What the slot holds is about to go. Its label passes on whatever nobody has been told of. */
static void note_loss(struct slot *slot)
{
	struct persistent_boot *boot = &slot->boot;

	if (worth_of(slot) == SAVED) {
		boot->nr_lost = 0;
		memset(boot->lost, 0, sizeof(boot->lost));
	}
	if (worth_of(slot) < SHUT_DOWN)
		return;
	memmove(boot->lost + 1, boot->lost, sizeof(boot->lost) - sizeof(*boot->lost));
	boot->lost[0] = (struct persistent_lost_boot) {
		.now_real = boot->now_real,
		.ending = boot->ending,
	};
	export_uuid(boot->lost[0].boot_id, &slot->boot_id);
	boot->nr_lost++;
	pr_notice("the records of boot %pU are lost: two boots were waiting for 'persist-ctl recover'\n",
		  &slot->boot_id);
}

static void wipe_pages(void *from, size_t size)
{
	size_t done;

	for (done = 0; done < size; done += PAGE_SIZE) {
		persistent_sheet_wipe(from + done, PAGE_SIZE);
		cond_resched();
	}
}

/* Fills in the slot's part of @boot. The caller keeps that up to date in @labels. */
int persistent_slot_take(struct persistent_boot *boot,
			 struct persistent_entry *labels[PERSISTENT_NR_LABELS])
{
	unsigned long *bits = kvcalloc(BITS_TO_LONGS(nr_pages()), sizeof(*bits), GFP_KERNEL);
	struct slot *slot;
	unsigned int i;

	if (!bits)
		return -ENOMEM;
	__set_bit(0, bits);
	__set_bit(nr_pages() - 1, bits);

	mutex_lock(&slots_lock);
	slot = choose();
	note_loss(slot);
	boot->sequence = max(slots[0].boot.sequence, slots[1].boot.sequence) + 1;
	boot->found = slot->boot.found;
	/* That of an earlier boot is no news. */
	if (!uuid_equal(&slot->boot_id, &persistent_boot_id))
		boot->found = PERSISTENT_FOUND_LABEL;
	boot->nr_lost = slot->boot.nr_lost;
	memcpy(boot->lost, slot->boot.lost, sizeof(boot->lost));

	slot->boot = *boot;
	write_labels(slot);
	wipe_pages(slot->base + PAGE_SIZE, slot_size() - 2 * PAGE_SIZE);
	for (i = 0; i < PERSISTENT_NR_LABELS; i++)
		labels[i] = (void *)(label_of(slot, i) + 1);
	own = slot;
	/* Pairs with persistent_slot_flush(). */
	smp_store_release(&used, bits);
	mutex_unlock(&slots_lock);
	return 0;
}

/* All has been freed, and nobody writes the labels or flushes any more. */
void persistent_slot_leave(const struct persistent_boot *boot)
{
	mutex_lock(&slots_lock);
	own->boot = *boot;
	own->boot.sequence = 0;
	write_labels(own);
	own = NULL;
	kvfree(used);
	used = NULL;
	mutex_unlock(&slots_lock);
}

/* Single pages come from the end, so that they do not cut up the room for rings. */
static unsigned long find_pages(unsigned long nr)
{
	unsigned long first = nr_pages() - 1;

	if (nr > 1)
		return bitmap_find_next_zero_area(used, nr_pages(), 0, nr, 0);
	while (first && test_bit(first, used))
		first--;
	return first ?: nr_pages();
}

/* Zeroed pages in a row, or NULL. The caller has had a slot taken. */
void *persistent_slot_alloc(size_t size)
{
	unsigned long nr = PFN_UP(size), first;
	void *memory = NULL;

	mutex_lock(&slots_lock);
	first = find_pages(nr);
	if (first < nr_pages()) {
		bitmap_set(used, first, nr);
		memory = own->base + PFN_PHYS(first);
	}
	mutex_unlock(&slots_lock);
	/* Again, since a hibernation may have come in between. */
	if (memory)
		wipe_pages(memory, size);
	return memory;
}

/* What was released is not for a later boot to read. */
void persistent_slot_free(void *memory, size_t size)
{
	wipe_pages(memory, size);
	mutex_lock(&slots_lock);
	bitmap_clear(used, PHYS_PFN(memory - own->base), PFN_UP(size));
	mutex_unlock(&slots_lock);
}

size_t persistent_slot_room(void)
{
	unsigned long taken;

	if (!persistent_region.base)
		return 0;
	mutex_lock(&slots_lock);
	taken = own ? bitmap_weight(used, nr_pages()) : PERSISTENT_NR_LABELS;
	mutex_unlock(&slots_lock);
	return slot_size() - PFN_PHYS(taken);
}

/* @needed bytes do not fit in the @room that events have left. */
int persistent_slot_refuse(u64 needed, u64 room, const char *word, struct persistent_refusal *why)
{
	/* With some to spare, for the room that is not in a row and for the kernel's symbols. */
	u64 enough = NR_SLOTS * (slot_size() - room + needed + SZ_4M);

	return persistent_refuse(why, -ENOBUFS, word,
				 "needs %llu KiB of reserved memory, but this boot's half has %llu KiB left; use a smaller size, or run 'persist-ctl reserve %lluM'",
				 DIV_ROUND_UP(needed, SZ_1K), room / SZ_1K,
				 DIV_ROUND_UP(max_t(u64, enough, persistent_region.size + 1),
					      SZ_4M) * 4);
}

/* In any context, and so with no lock. The caller keeps the slot from being left. */
void persistent_slot_flush(void)
{
	/* Pairs with persistent_slot_take(). */
	const unsigned long *bits = smp_load_acquire(&used);
	unsigned long page;

	for (page = 0; bits && page < nr_pages(); page++)
		if (test_bit(page, bits))
			persistent_flush(own->base + PFN_PHYS(page), PAGE_SIZE);
}

/* Within one page. This boot's records have their own devices, and rights of their own. */
void persistent_slots_read(void *to, size_t offset, size_t size)
{
	const void *from = persistent_region.base + offset;

	mutex_lock(&slots_lock);
	if (own && from >= own->base + PAGE_SIZE && from < (void *)label_of(own, 1))
		memset(to, 0, size);
	else
		memcpy(to, from, size);
	mutex_unlock(&slots_lock);
}

int persistent_slots_mark_saved(const uuid_t *boot_id)
{
	struct slot *slot;
	int err = -ENOENT;
	unsigned int i;

	mutex_lock(&slots_lock);
	for (slot = slots; slot < slots + NR_SLOTS; slot++) {
		if (slot == own || !slot->boot.sequence || !uuid_equal(&slot->boot_id, boot_id))
			continue;
		for (i = 0; i < PERSISTENT_NR_LABELS; i++) {
			label_of(slot, i)->saved = PERSISTENT_SHEET_SAVED;
			persistent_flush(label_of(slot, i), sizeof(struct persistent_sheet));
		}
		slot->is_saved = true;
		err = 0;
	}
	mutex_unlock(&slots_lock);
	return err;
}
