/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_MODULE_SITE_H
#define PERSIST_IO_MODULE_SITE_H

#include "base/util.h"

#define MIB (1ULL << 20)

/* x86 keeps no pages for a section of this size that has no RAM left. */
#define SECTION_SIZE (128 * MIB)
#define MAX_MEMMAP (2 * (SECTION_SIZE - MIB))

#define FIRMWARE_MAP "/sys/firmware/memmap"

/* Physical addresses, up to but without @end. */
struct span {
	u64 start;
	u64 end;
};

/*
 * Where @size bytes can be reserved, or 0 if nowhere. @present is the range that they are to
 * replace, and may be empty. @by_memmap is for x86's option. Exits if the maps cannot be read.
 */
u64 site_choose(u64 size, struct span present, bool by_memmap);

#endif
