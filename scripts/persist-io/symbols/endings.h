/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SYMBOLS_ENDINGS_H
#define PERSIST_IO_SYMBOLS_ENDINGS_H

#include "base/counts.h"
#include "recording/frame.h"

/* The stacks that end before their root, by their frames' flags alone. A zeroed one is empty. */
struct endings {
	u64 user_stacks;
	u64 truncated;
	size_t limit;		/* the most frames that one of those had */
	struct counts early;	/* by the file that lacks frame pointers */
};

void endings_count(struct endings *endings, const struct frame *frames, size_t count);
void endings_note_truncated(const struct endings *endings);
void endings_note_early(const struct endings *endings);
void endings_free(struct endings *endings);

#endif
