/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_RECORDING_PAUSES_H
#define PERSIST_IO_RECORDING_PAUSES_H

#include "recording/recording.h"

/* Some of an event's pauses, oldest first. */
struct pause_list {
	const struct persistent_pause *each;
	u32 count;
};

/* One event's pauses that have ended, and how far a reader has come among them. */
struct pauses {
	struct persistent_pause each[PERSISTENT_PAUSES_MAX];
	u32 count;
	u32 next;		/* the first that ends after @passed */
	u64 passed;		/* the end of the latest one that is behind the reader */
	bool has_sample;	/* the reader has had one */
};

/* Asks anew, and keeps the reader's place. The times are those of the merged recording. */
void pauses_load(struct pauses *pauses, const struct recording *event);

/* One for each of the recording's events, loaded; to be freed. Call it once the stream is open. */
struct pauses *pauses_open(const struct recording *recording);

/* Moves on to @time, and tells of none. */
void pauses_skip(struct pauses *pauses, u64 time);

/* Those between the last sample that this was called for, and one at @time. */
struct pause_list pauses_pass(struct pauses *pauses, u64 time);

/* Sources stop and start one by one, so a few samples lie just inside a pause's ends. */
static inline u64 pause_middle(const struct persistent_pause *pause)
{
	return pause->from + (pause->to - pause->from) / 2;
}

/* "stopped" or "frozen", or both. */
const char *pause_cause(u32 flags);

/*
 * In words, such as "stopped for 2.980000 s, from 10.000000 to 12.980000". The ends are times
 * of day if there is a @wall_shift, which is what makes them so.
 */
void pause_describe(struct buf *out, const struct persistent_pause *pause, u64 wall_shift);

#endif
