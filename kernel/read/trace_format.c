// SPDX-License-Identifier: GPL-2.0
/*
 * A source's tracepoint format, for a reader who may not enter tracefs. The
 * field lists are private to tracing, so the text comes from its own file.
 */
#include <linux/cred.h>
#include <linux/fs.h>
#include <linux/fs_context.h>
#include <linux/module.h>
#include <linux/mount.h>
#include <linux/slab.h>
#include <linux/trace_events.h>

#include "core/event.h"
#include "read/trace_format.h"

struct mounting {
	struct fs_context *context;
	struct vfsmount *mount;
};

/* tracefs has one superblock, which tracing holds for ever. */
static void mount_super(struct super_block *super, void *arg)
{
	struct mounting *mounting = arg;

	if (!IS_ERR(mounting->mount))
		return;
	mounting->context->root = super->s_root;
	mounting->mount = vfs_create_mount(mounting->context);
	mounting->context->root = NULL;
}

/* Not with vfs_kern_mount(), which would reset the options of everybody's mounts. */
static struct vfsmount *mount_tracefs(void)
{
	struct file_system_type *type = get_fs_type("tracefs");
	struct mounting mounting = { .mount = ERR_PTR(-ENODEV) };

	if (!type)
		return mounting.mount;
	mounting.context = fs_context_for_mount(type, SB_KERNMOUNT);
	if (IS_ERR(mounting.context)) {
		mounting.mount = ERR_CAST(mounting.context);
	} else {
		iterate_supers_type(type, mount_super, &mounting);
		put_fs_context(mounting.context);
	}
	module_put(type->owner);
	return mounting.mount;
}

/* A mount of our own: no path in the caller's namespace can be trusted. */
static struct file *open_in_tracefs(const char *path)
{
	struct vfsmount *mount = mount_tracefs();
	struct file *file;

	if (IS_ERR(mount))
		return ERR_CAST(mount);
	file = file_open_root_mnt(mount, path, O_RDONLY, 0);
	mntput(mount);
	return file;
}

/* Both parts of the path are the kernel's, and name a tracepoint that we hold. */
static struct file *open_format(struct trace_event_call *call)
{
	struct cred *kernel_cred = prepare_kernel_cred(&init_task);
	char *path = kasprintf(GFP_KERNEL, "events/%s/%s/format", call->class->system,
			       trace_event_name(call));
	struct file *file = ERR_PTR(-ENOMEM);

	if (kernel_cred && path) {
		const struct cred *own = override_creds(kernel_cred);

		file = open_in_tracefs(path);
		revert_creds(own);
	}
	kfree(path);
	put_cred(kernel_cred);
	return file;
}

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
	file = open_format(call);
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
