/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_READ_CURSOR_H
#define _PERSISTENT_READ_CURSOR_H

#include "ring/ring.h"

struct persistent_event;
struct persistent_scratch;

/* The end of a record: its offset, and the position's "next" there. */
struct persistent_mark {
	u64 offset;
	u64 next;
};

/**
 * struct persistent_cursor - one reader's place in one ring; starts zeroed
 * @position: what has been delivered
 * @span: the ring when the pass began
 * @marks: where the pass's unread chunks meet, newest first
 * @max_marks: the room there
 * @nr_marks: how many are left
 * @placed: @position is set. Until then it follows the last clear.
 * @in_pass: a pass has begun and is not complete
 * @cpu_lost: the loss of the ring's CPU has been reported
 * @with_cgroups: as PERSISTENT_READ_CGROUPS; the cursor's user sets it
 */
struct persistent_cursor {
	struct persistent_position position;
	struct persistent_span span;
	struct persistent_mark *marks;
	unsigned int max_marks;
	unsigned int nr_marks;
	bool placed;
	bool in_pass;
	bool cpu_lost;
	bool with_cgroups;
};

/* Where frames go: @len of @size bytes are in use. */
struct persistent_buffer {
	void *data;
	size_t size;
	size_t len;
};

struct persistent_scratch *persistent_scratch_alloc(void);

int persistent_cursor_read(struct persistent_cursor *cursor, const struct persistent_event *event,
			   unsigned int index, bool begin, struct persistent_scratch *scratch,
			   struct persistent_buffer *out);
bool persistent_cursor_has_news(const struct persistent_cursor *cursor,
				const struct persistent_event *event, unsigned int index);
int persistent_cursor_seek(struct persistent_cursor *cursor, const struct persistent_event *event,
			   unsigned int index, const struct persistent_position *position);
void persistent_cursor_release(struct persistent_cursor *cursor);

#endif /* _PERSISTENT_READ_CURSOR_H */
