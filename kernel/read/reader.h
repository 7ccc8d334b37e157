/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_READ_READER_H
#define _PERSISTENT_READ_READER_H

#include <linux/poll.h>

#include "core/event.h"
#include "read/cursor.h"

/**
 * struct persistent_reader - an open /dev/persistent/NAME
 * @hold: keeps the event, and with it the rings
 * @lock: guards the rest. It is held across copies to user space, so a reader
 *	can stall its own file, and nothing else.
 * @scratch: allocated by the first read
 * @buffer: likewise; frames on their way to user space
 * @next_ring: where read() looks first
 * @rings: a cursor for each slot, and the tick at which its last pass began
 */
struct persistent_reader {
	struct persistent_hold hold;
	struct mutex lock; /* see above */
	struct persistent_scratch *scratch;
	struct persistent_buffer buffer;
	unsigned int next_ring;
	struct {
		struct persistent_cursor cursor;
		unsigned long tick;
	} *rings;
};

struct persistent_reader *persistent_reader_open(u32 id);
void persistent_reader_close(struct persistent_reader *reader);
ssize_t persistent_reader_read(struct persistent_reader *reader, char __user *buf, size_t count,
			       bool wait);
__poll_t persistent_reader_poll(struct persistent_reader *reader, struct file *file,
				poll_table *table);
int persistent_reader_read_ring(struct persistent_reader *reader, struct persistent_read *arg);
int persistent_reader_seek(struct persistent_reader *reader, const struct persistent_seek *arg);

#endif /* _PERSISTENT_READ_READER_H */
