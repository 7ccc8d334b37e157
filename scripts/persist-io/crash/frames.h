/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CRASH_FRAMES_H
#define PERSIST_IO_CRASH_FRAMES_H

#include "recording/stream.h"

/* The module's own, which needs our types first. */
#include <ring/expand.h>

/* So that an expanded record, with its COMM, fits its header's size and a reader's buffer. */
#define MAX_COMPACT_RECORD (63 * 1024)

/* A ring's records as the module would have given them. Start with @info, and zeros. */
struct frames {
	struct persistent_ring_info info;
	struct persistent_position position;	/* of the next record; for the writer to move */
	u64 nr_damaged;				/* places */
	u64 newest;				/* the latest time in a compact record */

	struct buf bytes;
	size_t last;				/* where the frame starts that can take more */
	bool is_open;
	struct persistent_owner named;
};

/* @flags are GAP_*. @lost may be PERSISTENT_UNKNOWN. */
void frames_add_gap(struct frames *frames, u64 lost, u32 flags);

/* @record must be sound. @type is its tracepoint's id. */
void frames_add_compact(struct frames *frames, const struct persistent_record *record,
			const struct persistent_owner *owner, u16 type, int cpu);
void frames_add_perf(struct frames *frames, const struct perf_event_header *record);

/* As a recording's read(). *@offset is the reader's place, from 0. */
u32 frames_read(const struct frames *frames, size_t *offset, void *buffer, u32 room, bool *more);

#endif
