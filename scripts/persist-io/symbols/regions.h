/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SYMBOLS_REGIONS_H
#define PERSIST_IO_SYMBOLS_REGIONS_H

#include "symbols/objects.h"

/* A range of a process's memory that holds code. */
struct region {
	u64 start;
	u64 end;
	u64 offset;		/* in the file, of @start */
	struct object *object;
};

/* In order of address, with no overlaps. A zeroed one is empty. */
struct regions {
	struct region *region;
	size_t count;
};

/* As mmap() does, this replaces whatever was in the range. */
void regions_add(struct regions *regions, const struct region *region);
void regions_add_all(struct regions *regions, const struct regions *from);
const struct region *regions_find(const struct regions *regions, u64 address);
void regions_clear(struct regions *regions);

#endif
