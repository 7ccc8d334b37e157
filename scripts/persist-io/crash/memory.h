/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CRASH_MEMORY_H
#define PERSIST_IO_CRASH_MEMORY_H

#include <perf_persistent_crash.h>

#include "base/buf.h"

/* Every sheet starts at a multiple of this, whatever the size of a page. */
#define SHEET_STEP 4096

/* The physical memory of an earlier boot, or a part of it. None of it is to be trusted. */
struct memory {
	const char *label;	/* for messages */
	struct buf sheets;	/* of u64: the addresses at which the magic number stands */
	u64 size;		/* no ring can be larger */

	/* Returns false if it lacks some of the bytes. Those are zeros. */
	bool (*read)(const struct memory *memory, u64 address, void *to, size_t size);

	/* Of a copy of the reserved memory. */
	u8 *bytes;
	u64 address;

	/* Of a vmcore. */
	int server;
	bool is_partial;	/* the file is cut short or damaged, which has been said */
};

/* These exit with the cause if they fail. The first reads @fd to its end. */
void memory_open_image(struct memory *memory, int fd, const char *label);
void memory_open_vmcore(struct memory *memory, const char *path);
void memory_close(struct memory *memory);

/* Whether it is whole, wherever it lies. */
bool sheet_is_intact(const struct persistent_sheet *sheet);

#endif
