/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_BASE_TIDMAP_H
#define PERSIST_IO_BASE_TIDMAP_H

#include "base/util.h"

/* A structure for each thread, whose first member is "int tid". A zeroed map is empty. */
struct tidmap {
	char *slots;
	size_t nr_slots;
	size_t count;
};

/* The entry of @size bytes for a @tid above 0; zeroed if new, and valid until the next call. */
void *tidmap_get(struct tidmap *map, int tid, size_t size);
void tidmap_free(struct tidmap *map);

#endif
