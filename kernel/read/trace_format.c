// SPDX-License-Identifier: GPL-2.0
/*
 * A source's tracepoint format, for a reader who may not enter tracefs. The
 * field lists are private to tracing, so the text comes from its own file.
 */
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/trace_events.h>

#include "core/event.h"
#include "lib/kfile.h"
#include "read/trace_format.h"

static int put_own_format(const struct persistent_event_source *source,
			  struct persistent_trace_format *arg)
{
	strscpy(arg->name, source->format_name, sizeof(arg->name));
	arg->length = min_t(size_t, strlen(source->format), arg->buf_size);
	return copy_to_user(u64_to_user_ptr(arg->buf), source->format, arg->length) ? -EFAULT : 0;
}

int persistent_query_format(struct persistent_event *event, struct persistent_trace_format *arg)
{
	char __user *buf = u64_to_user_ptr(arg->buf);
	struct trace_event_call *call;
	struct file *file;
	loff_t pos = 0;
	ssize_t ret;

	if (arg->flags || arg->reserved || arg->index >= persistent_event_nr_sources(event))
		return -EINVAL;
	memset(arg->name, 0, sizeof(arg->name));
	if (event->origin != PERSISTENT_ORIGIN_PROCESS &&
	    persistent_event_source(event, arg->index)->format)
		return put_own_format(persistent_event_source(event, arg->index), arg);

	/* The event holds the tracepoint from here to its end. */
	if (mutex_lock_interruptible(&event->lock))
		return -ERESTARTSYS;
	call = event->producer->tracepoint(event, arg->index);
	mutex_unlock(&event->lock);
	if (!call)
		return -ENODATA;

	snprintf(arg->name, sizeof(arg->name), "%s:%s", call->class->system,
		 trace_event_name(call));
	file = persistent_kfile_open_format(call);
	if (IS_ERR(file))
		return PTR_ERR(file);

	/* The file has no read_iter, so kernel_read() would refuse it. */
	do {
		ret = file->f_op->read(file, buf + pos, arg->buf_size - pos, &pos);
	} while (ret > 0 && pos < arg->buf_size);
	fput(file);
	arg->length = pos;
	return min_t(ssize_t, ret, 0);
}
