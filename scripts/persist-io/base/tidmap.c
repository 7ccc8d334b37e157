// SPDX-License-Identifier: GPL-2.0
/* A hash table keyed by thread id, in which 0 marks a free slot. */
#include <stdlib.h>

#include "base/tidmap.h"

static int *find_slot(const struct tidmap *map, int tid, size_t size)
{
	size_t index = (u32)tid * 2654435761U;

	for (;; index++) {
		void *slot = map->slots + (index & (map->nr_slots - 1)) * size;
		int *key = slot;

		if (!*key || *key == tid)
			return key;
	}
}

static void grow(struct tidmap *map, size_t size)
{
	char *old = map->slots;
	size_t nr_old = map->nr_slots;

	map->nr_slots = nr_old ? 2 * nr_old : 64;
	map->slots = xcalloc(map->nr_slots, size);
	for (size_t i = 0; i < nr_old; i++) {
		int tid = load_u32(old + i * size);

		if (tid)
			memcpy(find_slot(map, tid, size), old + i * size, size);
	}
	free(old);
}

void *tidmap_get(struct tidmap *map, int tid, size_t size)
{
	int *key;

	if (2 * map->count >= map->nr_slots)
		grow(map, size);
	key = find_slot(map, tid, size);
	if (!*key) {
		*key = tid;
		map->count++;
	}
	return key;
}

void tidmap_free(struct tidmap *map)
{
	free(map->slots);
}
