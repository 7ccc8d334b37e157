// SPDX-License-Identifier: GPL-2.0
/* Counts things by name. The hash has a secret key, since traced processes choose the names. */
#include <stdlib.h>
#include <sys/auxv.h>

#include "base/counts.h"

#define FIRST_SLOTS 16

struct count_slot {
	u64 hash;
	struct count *count;
};

static u64 secret[2];

static u64 mix(u64 hash, u64 word)
{
	const __uint128_t product = (__uint128_t)(hash ^ word) * secret[1];

	return product ^ product >> 64;
}

static u64 hash_of(u32 group, int id, const char *name, size_t length)
{
	u64 hash = mix(secret[0], (u64)group << 32 | (u32)id), last = 0;
	size_t at = 0;

	for (; at + sizeof(u64) < length; at += sizeof(u64))
		hash = mix(hash, load_u64(name + at));
	if (length >= sizeof(u64))
		last = load_u64(name + length - sizeof(u64));
	else
		while (at < length)
			last = last << 8 | (u8)name[at++];
	return mix(mix(hash, last), length);
}

static void grow(struct counts *counts)
{
	const size_t nr_slots = 2 * counts->nr_slots ?: FIRST_SLOTS;
	struct count_slot *slots = xcalloc(nr_slots, sizeof(*slots));

	/* The kernel gives every program 16 random bytes, even before getrandom() would answer. */
	if (!secret[1]) {
		memcpy(secret, (const void *)getauxval(AT_RANDOM), sizeof(secret));
		secret[1] |= 1;
	}
	for (size_t i = 0; i < counts->nr_slots; i++) {
		size_t place = counts->slots[i].hash;

		if (!counts->slots[i].count)
			continue;
		while (slots[place & (nr_slots - 1)].count)
			place++;
		slots[place & (nr_slots - 1)] = counts->slots[i];
	}
	free(counts->slots);
	counts->slots = slots;
	counts->nr_slots = nr_slots;
	counts->all = xreallocarray(counts->all, nr_slots / 2, sizeof(*counts->all));
}

/* The count's slot, or the free one where it belongs. */
static struct count_slot *find_slot(const struct counts *counts, u64 hash, u32 group, int id,
				    const char *name)
{
	for (size_t place = hash;; place++) {
		struct count_slot *slot = &counts->slots[place & (counts->nr_slots - 1)];
		const struct count *count = slot->count;

		if (!count || (slot->hash == hash && count->group == group && count->id == id &&
			       !strcmp(count->name, name)))
			return slot;
	}
}

const struct count *counts_find(const struct counts *counts, u32 group, int id, const char *name)
{
	if (!counts->length)
		return NULL;
	return find_slot(counts, hash_of(group, id, name, strlen(name)), group, id, name)->count;
}

struct count *counts_get(struct counts *counts, u32 group, int id, const char *name)
{
	const size_t length = strlen(name);
	struct count_slot *slot;
	struct count *count;
	u64 hash;

	if (counts->length == counts->nr_slots / 2)
		grow(counts);
	hash = hash_of(group, id, name, length);
	slot = find_slot(counts, hash, group, id, name);
	if (slot->count)
		return slot->count;

	count = xcalloc(sizeof(*count) + length + 1, 1);
	*count = (struct count){ .index = counts->length, .group = group, .id = id };
	memcpy(count->name, name, length + 1);
	*slot = (struct count_slot){ hash, count };
	counts->all[counts->length++] = count;
	return count;
}

static int compare_keys(const void *first, const void *second)
{
	const struct count *a = first, *b = second;
	int order;

	if (a->group != b->group)
		return a->group < b->group ? -1 : 1;
	order = strcmp(a->name, b->name);
	return order ? order : (a->id > b->id) - (a->id < b->id);
}

static int by_name(const void *a, const void *b)
{
	return compare_keys(*(struct count *const *)a, *(struct count *const *)b);
}

static int by_value(const void *first, const void *second)
{
	const struct count *a = *(struct count *const *)first, *b = *(struct count *const *)second;

	if (a->group == b->group && a->value != b->value)
		return a->value > b->value ? -1 : 1;
	return compare_keys(a, b);
}

void counts_sort_by_name(struct counts *counts)
{
	if (counts->length)
		qsort(counts->all, counts->length, sizeof(*counts->all), by_name);
}

void counts_sort_by_value(struct counts *counts)
{
	if (counts->length)
		qsort(counts->all, counts->length, sizeof(*counts->all), by_value);
}

void counts_free(struct counts *counts)
{
	for (size_t i = 0; i < counts->length; i++)
		free(counts->all[i]);
	free(counts->all);
	free(counts->slots);
}
