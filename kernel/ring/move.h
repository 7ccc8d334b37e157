/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_RING_MOVE_H
#define _PERSISTENT_RING_MOVE_H

#include "ring/compact.h"

u64 persistent_compact_used(const struct persistent_compact *compact);
bool persistent_compact_can_move(const struct persistent_compact *compact);

void persistent_compact_cap(struct persistent_compact *compact, u64 size, atomic_t *verdict);
void persistent_compact_heed_cap(struct persistent_compact *compact);
void persistent_compact_uncap(struct persistent_compact *compact, u64 size);

void persistent_compact_move(struct persistent_compact *from, struct persistent_compact *to);
void persistent_compact_retire(struct persistent_compact *compact);

void persistent_compact_begin_copy(struct persistent_compact *from, struct persistent_compact *to);
void persistent_compact_copy(struct persistent_compact *from, struct persistent_compact *to);

#endif /* _PERSISTENT_RING_MOVE_H */
