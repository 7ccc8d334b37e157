// SPDX-License-Identifier: GPL-2.0
/*
 * The times at which an event was stopped or frozen. They are kept beside the
 * rings, where a reader that knows nothing of them cannot take them for loss.
 */
#include <linux/string.h>

#include "core/pauses.h"

static struct persistent_pause *lasting(struct persistent_pause_log *log)
{
	struct persistent_pause *last = log->nr ? &log->list[log->nr - 1] : NULL;

	return last && last->to == PERSISTENT_UNKNOWN ? last : NULL;
}

/* To forget one would let a reader measure across it, so the two oldest become one. */
static void make_room(struct persistent_pause_log *log)
{
	log->list[1].from = log->list[0].from;
	log->list[1].flags |= log->list[0].flags | PERSISTENT_PAUSE_SEVERAL;
	log->nr--;
	memmove(log->list, log->list + 1, log->nr * sizeof(*log->list));
}

void persistent_pause_begin(struct persistent_pause_log *log, u64 time, u32 flags)
{
	struct persistent_pause *pause = lasting(log);

	if (pause) {
		pause->flags |= flags;
		return;
	}
	if (log->nr == PERSISTENT_PAUSES_MAX)
		make_room(log);
	/* A trigger can fire while the counters are still being started. */
	if (log->nr && time < log->list[log->nr - 1].to)
		time = log->list[log->nr - 1].to;
	log->list[log->nr++] = (struct persistent_pause) {
		.from = time,
		.to = PERSISTENT_UNKNOWN,
		.flags = flags,
	};
}

void persistent_pause_end(struct persistent_pause_log *log, u64 time)
{
	struct persistent_pause *pause = lasting(log);

	if (pause)
		pause->to = time;
}
