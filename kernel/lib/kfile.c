// SPDX-License-Identifier: GPL-2.0
/*
 * Reading the kernel's own files, for what it tells in no other way. Each is opened
 * on a mount of our own, since no path in the caller's namespace can be trusted.
 */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/fs_context.h>
#include <linux/module.h>
#include <linux/mount.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/trace_events.h>
#include <linux/uio.h>

#include "lib/kfile.h"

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
static struct vfsmount *mount_tracefs(struct file_system_type *type)
{
	struct mounting mounting = { .mount = ERR_PTR(-ENODEV) };

	mounting.context = fs_context_for_mount(type, SB_KERNMOUNT);
	if (IS_ERR(mounting.context))
		return ERR_CAST(mounting.context);
	iterate_supers_type(type, mount_super, &mounting);
	put_fs_context(mounting.context);
	return mounting.mount;
}

/* Those that we open, if they have a read() for user space: kallsyms, and tracefs's. */
static bool is_sequence(const struct file *file)
{
	return S_ISREG(file_inode(file)->i_mode) && file->f_op->read;
}

static struct file *open_in(const char *fs, const char *path)
{
	struct file_system_type *type = get_fs_type(fs);
	static struct lock_class_key sequence_key;
	struct vfsmount *mount;
	struct file *file;

	if (!type)
		return ERR_PTR(-ENODEV);
	mount = strcmp(fs, "tracefs") ? vfs_kern_mount(type, SB_KERNMOUNT, fs, NULL) :
					mount_tracefs(type);
	module_put(type->owner);
	if (IS_ERR(mount))
		return ERR_CAST(mount);
	file = file_open_root_mnt(mount, path, O_RDONLY, 0);
	mntput(mount);
	/* It is ours alone. Our sysfs files take an event's lock inside their own like it. */
	if (!IS_ERR(file) && is_sequence(file))
		lockdep_set_class(&((struct seq_file *)file->private_data)->lock, &sequence_key);
	return file;
}

/*
 * @fs is "proc", "sysfs" or "tracefs". A caller that may be writing to one of our own files
 * must not read sysfs, since lockdep cannot tell that file's locks from another's.
 */
struct file *persistent_kfile_open(const char *fs, const char *fmt, ...)
{
	struct cred *kernel_cred = prepare_kernel_cred(&init_task);
	struct file *file = ERR_PTR(-ENOMEM);
	va_list args;
	char *path;

	va_start(args, fmt);
	path = kvasprintf(GFP_KERNEL, fmt, args);
	va_end(args);
	if (kernel_cred && path) {
		const struct cred *own = override_creds(kernel_cred);

		file = open_in(fs, path);
		revert_creds(own);
	}
	kfree(path);
	put_cred(kernel_cred);
	return file;
}

/* The caller holds the tracepoint. */
struct file *persistent_kfile_open_format(struct trace_event_call *call)
{
	return persistent_kfile_open("tracefs", "events/%s/%s/format", call->class->system,
				     trace_event_name(call));
}

/* kernel_read() refuses a file that has a read() for user space. */
ssize_t persistent_kfile_read(struct file *file, void *buf, size_t size)
{
	struct kvec vec = { buf, size };
	struct iov_iter iter;
	struct kiocb kiocb;
	ssize_t ret;

	if (!is_sequence(file))
		return kernel_read(file, buf, size, &file->f_pos);
	init_sync_kiocb(&kiocb, file);
	kiocb.ki_pos = file->f_pos;
	iov_iter_kvec(&iter, READ, &vec, 1, size);
	ret = seq_read_iter(&kiocb, &iter);
	file->f_pos = kiocb.ki_pos;
	return ret;
}

/**
 * persistent_kfile_take() - read a file, and close it
 * @file: from one of the above; an ERR_PTR() is passed on
 * @limit: the rest is left out
 * @length: gets the bytes before the terminator, unless it is NULL
 *
 * Return: a string to kvfree(), or an ERR_PTR().
 */
char *persistent_kfile_take(struct file *file, size_t limit, size_t *length)
{
	size_t len = 0, room = 0;
	char *text = NULL;
	ssize_t ret;

	if (IS_ERR(file))
		return ERR_CAST(file);
	do {
		if (len == room) {
			char *old = text;

			room = min_t(size_t, 2 * room + SZ_4K - 1, limit);
			text = kvmalloc(room + 1, GFP_KERNEL);
			if (text && old)
				memcpy(text, old, len);
			kvfree(old);
		}
		ret = text ? persistent_kfile_read(file, text + len, room - len) : -ENOMEM;
		len += max_t(ssize_t, ret, 0);
	} while (ret > 0 && len < limit);
	fput(file);

	if (ret < 0) {
		kvfree(text);
		return ERR_PTR(ret);
	}
	text[len] = '\0';
	if (length)
		*length = len;
	return text;
}
