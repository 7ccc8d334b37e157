// SPDX-License-Identifier: GPL-2.0
/*
 * An open file's way through all the rings of an event.
 */
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core/registry.h"
#include "read/reader.h"

#define BUFFER_MAX	SZ_2M

struct persistent_reader *persistent_reader_open(u32 id)
{
	struct persistent_reader *reader = kzalloc(sizeof(*reader), GFP_KERNEL_ACCOUNT);
	struct persistent_event *event;
	unsigned int i;
	int err;

	if (!reader)
		return ERR_PTR(-ENOMEM);
	mutex_init(&reader->lock);
	reader->hold.kind = "device";
	err = persistent_hold_take(&reader->hold, id);
	if (err)
		goto out_free;

	event = reader->hold.event;
	reader->rings = kvcalloc(event->nr_rings, sizeof(*reader->rings), GFP_KERNEL_ACCOUNT);
	if (!reader->rings) {
		err = -ENOMEM;
		goto out_drop;
	}
	/* The backlog need not wait for a tick. */
	for (i = 0; i < event->nr_rings; i++)
		reader->rings[i].tick = READ_ONCE(event->notify.ticks) - 1;
	return reader;

out_drop:
	persistent_hold_drop(&reader->hold);
out_free:
	kfree(reader);
	return ERR_PTR(err);
}

void persistent_reader_close(struct persistent_reader *reader)
{
	unsigned int i;

	for (i = 0; i < reader->hold.event->nr_rings; i++)
		persistent_cursor_release(&reader->rings[i].cursor);
	kvfree(reader->rings);
	kvfree(reader->scratch);
	kvfree(reader->buffer.data);
	persistent_hold_drop(&reader->hold);
	kfree(reader);
}

static unsigned long ticks(const struct persistent_reader *reader)
{
	/* Pairs with the release in notify.c. */
	return smp_load_acquire(&reader->hold.event->notify.ticks);
}

static bool is_ready(const struct persistent_reader *reader, unsigned int index)
{
	const struct persistent_cursor *cursor = &reader->rings[index].cursor;

	return cursor->in_pass || (reader->rings[index].tick != ticks(reader) &&
				   persistent_cursor_has_news(cursor, reader->hold.event, index));
}

/* The slot that read() should serve next, or -1. */
static int find_ready(const struct persistent_reader *reader)
{
	unsigned int nr = reader->hold.event->nr_rings, i;

	lockdep_assert_held(&reader->lock);
	for (i = 0; i < nr; i++)
		if (is_ready(reader, (reader->next_ring + i) % nr))
			return (reader->next_ring + i) % nr;
	return -1;
}

static int make_room(struct persistent_reader *reader, size_t size)
{
	struct persistent_buffer *buffer = &reader->buffer;

	if (!reader->scratch)
		reader->scratch = persistent_scratch_alloc();
	if (!buffer->data || buffer->size < size) {
		kvfree(buffer->data);
		buffer->data = kvmalloc(size, GFP_KERNEL_ACCOUNT);
		buffer->size = size;
	}
	return reader->scratch && buffer->data ? 0 : -ENOMEM;
}

/* @flags are PERSISTENT_READ_*. */
static ssize_t read_ring(struct persistent_reader *reader, unsigned int index, u32 flags,
			 char __user *buf, size_t count)
{
	struct persistent_cursor *cursor = &reader->rings[index].cursor;
	struct persistent_buffer out = { .size = min_t(size_t, count, BUFFER_MAX) };
	struct persistent_cursor before = *cursor;
	bool begin = flags & PERSISTENT_READ_BEGIN;
	int err;

	lockdep_assert_held(&reader->lock);
	err = make_room(reader, out.size);
	if (err)
		return err;
	out.data = reader->buffer.data;
	cursor->with_cgroups = flags & PERSISTENT_READ_CGROUPS;

	if (begin && !cursor->in_pass)
		reader->rings[index].tick = ticks(reader);
	err = persistent_cursor_read(cursor, reader->hold.event, index, begin, reader->scratch,
				     &out);
	if (err) {
		/* What was ready still is. */
		reader->rings[index].tick--;
		return err;
	}
	if (!out.len)
		return cursor->in_pass ? -EMSGSIZE : 0;

	if (copy_to_user(buf, out.data, out.len)) {
		/* Nothing was delivered, so the next read must not skip it. */
		before.marks = cursor->marks;
		before.max_marks = cursor->max_marks;
		if (!before.in_pass)
			reader->rings[index].tick--;
		*cursor = before;
		return -EFAULT;
	}
	return out.len;
}

ssize_t persistent_reader_read(struct persistent_reader *reader, char __user *buf, size_t count,
			       bool wait)
{
	struct persistent_notify *notify = &reader->hold.event->notify;

	/* With no ring there will never be anything to read. */
	while (count && reader->hold.event->nr_rings) {
		unsigned long seen = ticks(reader);
		ssize_t ret = 0;
		int index;

		if (mutex_lock_interruptible(&reader->lock))
			return -ERESTARTSYS;
		while (!ret && (index = find_ready(reader)) >= 0) {
			ret = read_ring(reader, index, PERSISTENT_READ_BEGIN, buf, count);
			reader->next_ring = index + 1;
		}
		mutex_unlock(&reader->lock);
		if (ret)
			return ret;

		persistent_notify_arm(notify);
		if (!wait)
			return -EAGAIN;
		if (wait_event_interruptible(notify->readers, ticks(reader) != seen))
			return -ERESTARTSYS;
	}
	return 0;
}

__poll_t persistent_reader_poll(struct persistent_reader *reader, struct file *file,
				poll_table *table)
{
	struct persistent_notify *notify = &reader->hold.event->notify;
	bool ready;

	poll_wait(file, &notify->readers, table);
	persistent_notify_arm(notify);

	mutex_lock(&reader->lock);
	ready = find_ready(reader) >= 0;
	mutex_unlock(&reader->lock);
	return ready ? EPOLLIN | EPOLLRDNORM : 0;
}

int persistent_reader_read_ring(struct persistent_reader *reader, struct persistent_read *arg)
{
	ssize_t ret;

	if (arg->flags & ~(PERSISTENT_READ_BEGIN | PERSISTENT_READ_CGROUPS) ||
	    arg->ring >= reader->hold.event->nr_rings)
		return -EINVAL;

	if (mutex_lock_interruptible(&reader->lock))
		return -ERESTARTSYS;
	ret = read_ring(reader, arg->ring, arg->flags, u64_to_user_ptr(arg->buf), arg->buf_size);
	arg->more = reader->rings[arg->ring].cursor.in_pass;
	mutex_unlock(&reader->lock);

	arg->length = max_t(ssize_t, ret, 0);
	return min_t(ssize_t, ret, 0);
}

int persistent_reader_seek(struct persistent_reader *reader, const struct persistent_seek *arg)
{
	const struct persistent_event *event = reader->hold.event;
	int err;

	if (arg->flags || arg->reserved || arg->ring >= event->nr_rings)
		return -EINVAL;
	if (!rcu_access_pointer(event->rings[arg->ring]))
		return -ENXIO;

	if (mutex_lock_interruptible(&reader->lock))
		return -ERESTARTSYS;
	err = persistent_cursor_seek(&reader->rings[arg->ring].cursor, event, arg->ring,
				     &arg->position);
	reader->rings[arg->ring].tick = ticks(reader) - 1;
	mutex_unlock(&reader->lock);
	return err;
}
