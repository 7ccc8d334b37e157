/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The waits that are under way, each under the address of a task or a request.
 *
 * The table has a fixed size and no lock. A key can be in only one set of a few
 * slots, which share a cache line. The kernel orders the tracepoints of any one
 * task or request, so the only race is that of two keys for a free slot.
 */
#ifndef _PERSISTENT_SOURCE_WAITS_H
#define _PERSISTENT_SOURCE_WAITS_H

#include <linux/hash.h>
#include <linux/slab.h>

#define PERSISTENT_WAITS_WAYS	8

/**
 * struct persistent_waits - such a table
 * @bits: it has 2^@bits sets
 * @note_size: the bytes that its user keeps for each wait
 * @keys: 0 for a free slot
 * @notes: in the same order
 */
struct persistent_waits {
	unsigned int bits;
	unsigned int note_size;
	unsigned long *keys;
	void *notes;
};

static inline size_t persistent_waits_cost(const struct persistent_waits *waits)
{
	return (PERSISTENT_WAITS_WAYS << waits->bits) * (sizeof(*waits->keys) + waits->note_size);
}

static inline int persistent_waits_alloc(struct persistent_waits *waits)
{
	waits->keys = kvzalloc(persistent_waits_cost(waits), GFP_KERNEL);
	if (!waits->keys)
		return -ENOMEM;
	waits->notes = waits->keys + (PERSISTENT_WAITS_WAYS << waits->bits);
	return 0;
}

static __always_inline unsigned long *persistent_waits_set(const struct persistent_waits *waits,
							   const void *key)
{
	return waits->keys + hash_ptr(key, waits->bits) * PERSISTENT_WAITS_WAYS;
}

/* Returns @key's slot, or NULL. */
static __always_inline unsigned long *persistent_waits_find(const struct persistent_waits *waits,
							    const void *key)
{
	unsigned long *slot = persistent_waits_set(waits, key), *end = slot + PERSISTENT_WAITS_WAYS;

	for (; slot < end; slot++)
		if (READ_ONCE(*slot) == (unsigned long)key)
			return slot;
	return NULL;
}

/* For a key that has no slot. Returns NULL if its set is full. */
static __always_inline unsigned long *persistent_waits_add(const struct persistent_waits *waits,
							   const void *key)
{
	unsigned long *slot = persistent_waits_set(waits, key), *end = slot + PERSISTENT_WAITS_WAYS;

	for (; slot < end; slot++)
		if (!READ_ONCE(*slot) && !cmpxchg(slot, 0, (unsigned long)key))
			return slot;
	return NULL;
}

static __always_inline void *persistent_waits_note(const struct persistent_waits *waits,
						   const unsigned long *slot)
{
	return waits->notes + (slot - waits->keys) * waits->note_size;
}

/* Accepts NULL. */
static __always_inline void persistent_waits_remove(unsigned long *slot)
{
	if (!slot)
		return;
	/* The note has been read. Pairs with the exchange in persistent_waits_add(). */
	smp_store_release(slot, 0);
}

#endif /* _PERSISTENT_SOURCE_WAITS_H */
