/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_RING_LANDMARKS_H
#define _PERSISTENT_RING_LANDMARKS_H

#include "ring/compact.h"

/* Each stretch of this many bytes has one landmark. */
#define PERSISTENT_STRETCH	SZ_64K

static inline unsigned long persistent_nr_landmarks(u64 size)
{
	return max_t(u64, size / PERSISTENT_STRETCH, 1);
}

static __always_inline u64 *persistent_landmark(const struct persistent_compact *compact,
						u64 offset)
{
	return &compact->landmarks[(offset & (compact->ring.size - 1)) / PERSISTENT_STRETCH];
}

/* @number records end at @offset. One word holds enough of both, and cannot be torn. */
static __always_inline void persistent_landmark_set(struct persistent_compact *compact, u64 offset,
						    u64 number)
{
	WRITE_ONCE(*persistent_landmark(compact, offset), offset / sizeof(u64) << 32 | (u32)number);
}

void persistent_landmarks_copy(struct persistent_compact *to,
			       const struct persistent_compact *from);
void persistent_compact_stats(const struct persistent_compact *compact,
			      struct persistent_ring_info *info);

#endif /* _PERSISTENT_RING_LANDMARKS_H */
