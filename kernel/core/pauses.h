/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_CORE_PAUSES_H
#define _PERSISTENT_CORE_PAUSES_H

#include "uapi/perf_persistent.h"

/**
 * struct persistent_pause_log - when an event has not recorded; guarded by its lock
 * @nr: how many of @list are in use
 * @list: oldest first. Only the last may be without an end.
 */
struct persistent_pause_log {
	unsigned int nr;
	struct persistent_pause list[PERSISTENT_PAUSES_MAX];
};

void persistent_pause_begin(struct persistent_pause_log *log, u64 time, u32 flags);
void persistent_pause_end(struct persistent_pause_log *log, u64 time);

#endif /* _PERSISTENT_CORE_PAUSES_H */
