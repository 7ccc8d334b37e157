// SPDX-License-Identifier: GPL-2.0
/*
 * /dev/persistent/NAME. One character device covers every minor, and an open
 * looks the event up by id, so no cdev has to outlive or pin an event.
 */
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "core/cgroups.h"
#include "lib/modules.h"
#include "core/registry.h"
#include "fs/device.h"
#include "fs/ioctl.h"
#include "lib/access.h"
#include "lib/error.h"
#include "maps/watch.h"
#include "read/locate.h"
#include "read/mmap.h"
#include "read/query.h"
#include "read/reader.h"
#include "read/trace_format.h"

static int major;

static int device_open(struct inode *inode, struct file *file)
{
	struct persistent_reader *reader = persistent_reader_open(iminor(inode));

	if (IS_ERR(reader))
		return PTR_ERR(reader);
	file->private_data = reader;
	return stream_open(inode, file);
}

static int device_release(struct inode *inode, struct file *file)
{
	persistent_reader_close(file->private_data);
	return 0;
}

static ssize_t device_read(struct file *file, char __user *buf, size_t count, loff_t *pos)
{
	return persistent_reader_read(file->private_data, buf, count,
				      !(file->f_flags & O_NONBLOCK));
}

static __poll_t device_poll(struct file *file, poll_table *table)
{
	return persistent_reader_poll(file->private_data, file, table);
}

static int device_mmap(struct file *file, struct vm_area_struct *vma)
{
	const struct persistent_reader *reader = file->private_data;

	return persistent_mmap(reader->hold.event, vma);
}

static int set_detached(const struct file *file, struct persistent_event *event, bool detach)
{
	struct persistent_refusal why = {};
	int err;

	err = persistent_may_change(file, &why) ?:
	      persistent_detach_events(&event, 1, detach, &why);
	/* A mere reader must not be able to flush the log. */
	if (err && file->f_mode & FMODE_WRITE)
		persistent_error_log(&why, NULL);
	return err;
}

static long device_ioctl(struct file *file, unsigned int cmd, unsigned long address)
{
	struct persistent_reader *reader = file->private_data;
	struct persistent_event *event = reader->hold.event;
	void __user *user = (void __user *)address;
	union {
		struct persistent_info info;
		struct persistent_source_info source;
		struct persistent_ring_info ring;
		struct persistent_read read;
		struct persistent_seek seek;
		struct persistent_trace_format format;
		struct persistent_maps maps;
		struct persistent_locate locate;
		struct persistent_pauses pauses;
		struct persistent_cgroup cgroup;
		struct persistent_module module;
	} arg;

	if (cmd == PERSISTENT_IOC_DETACH || cmd == PERSISTENT_IOC_ATTACH)
		return set_detached(file, event, cmd == PERSISTENT_IOC_DETACH);
	/* A node's write permission must not be a way to read. */
	if (!(file->f_mode & FMODE_READ))
		return -EBADF;

	switch (cmd) {
	case PERSISTENT_IOC_INFO:
		return persistent_arg_get(&arg, sizeof(arg.info), user) ?:
		       persistent_query_event(event, &arg.info) ?:
		       persistent_arg_put(user, &arg, sizeof(arg.info));
	case PERSISTENT_IOC_SOURCE:
		return persistent_arg_get_grown(&arg, sizeof(arg.source),
						offsetof(typeof(arg.source), state), user) ?:
		       persistent_query_source(event, &arg.source) ?:
		       persistent_arg_put_grown(user, &arg, sizeof(arg.source));
	case PERSISTENT_IOC_RING:
		return persistent_arg_get(&arg, sizeof(arg.ring), user) ?:
		       persistent_query_ring(event, &arg.ring) ?:
		       persistent_arg_put(user, &arg, sizeof(arg.ring));
	case PERSISTENT_IOC_READ:
		return persistent_arg_get(&arg, sizeof(arg.read), user) ?:
		       persistent_reader_read_ring(reader, &arg.read) ?:
		       persistent_arg_put(user, &arg, sizeof(arg.read));
	case PERSISTENT_IOC_SEEK:
		return persistent_arg_get(&arg, sizeof(arg.seek), user) ?:
		       persistent_reader_seek(reader, &arg.seek) ?:
		       persistent_arg_put(user, &arg, sizeof(arg.seek));
	case PERSISTENT_IOC_FORMAT:
		return persistent_arg_get(&arg, sizeof(arg.format), user) ?:
		       persistent_query_format(event, &arg.format) ?:
		       persistent_arg_put(user, &arg, sizeof(arg.format));
	case PERSISTENT_IOC_MAPS:
		return persistent_arg_get_grown(&arg, sizeof(arg.maps),
						offsetof(typeof(arg.maps), process), user) ?:
		       /* Pairs with persistent_maps_commit(). */
		       persistent_watch_query(smp_load_acquire(&event->watch), &arg.maps) ?:
		       persistent_arg_put_grown(user, &arg, sizeof(arg.maps));
	case PERSISTENT_IOC_LOCATE:
		return persistent_arg_get(&arg, sizeof(arg.locate), user) ?:
		       persistent_query_locate(event, &arg.locate) ?:
		       persistent_arg_put(user, &arg, sizeof(arg.locate));
	case PERSISTENT_IOC_PAUSES:
		return persistent_arg_get(&arg, sizeof(arg.pauses), user) ?:
		       persistent_query_pauses(event, &arg.pauses) ?:
		       persistent_arg_put(user, &arg, sizeof(arg.pauses));
	case PERSISTENT_IOC_CGROUP:
		return persistent_arg_get(&arg, sizeof(arg.cgroup), user) ?:
		       persistent_cgroups_query(event, &arg.cgroup) ?:
		       persistent_arg_put(user, &arg, sizeof(arg.cgroup));
	case PERSISTENT_IOC_MODULE:
		return persistent_arg_get(&arg, sizeof(arg.module), user) ?:
		       persistent_modules_query(&arg.module, persistent_may_see_layout(file)) ?:
		       persistent_arg_put(user, &arg, sizeof(arg.module));
	default:
		return -ENOTTY;
	}
}

static const struct file_operations device_fops = {
	.owner		= THIS_MODULE,
	.open		= device_open,
	.release	= device_release,
	.read		= device_read,
	.poll		= device_poll,
	.mmap		= device_mmap,
	.unlocked_ioctl	= device_ioctl,
	.compat_ioctl	= compat_ptr_ioctl,
};

static char *device_node(DEVNODE_CONST struct device *dev, umode_t *mode)
{
	if (mode)
		*mode = 0600;
	/* Given NULL, devtmpfs makes /dev/NAME instead, or leaves the node behind. */
	return kasprintf(GFP_KERNEL | __GFP_NOFAIL, "persistent/%s", dev_name(dev));
}

/*
 * Every uevent tells of a freeze, so that udev also learns of one that came before it.
 * Removing the device waits for its uevent file, and comes before the event is freed.
 */
static int device_uevent(DEVNODE_CONST struct device *dev, struct kobj_uevent_env *env)
{
	const struct persistent_event *event = dev_get_drvdata(dev);
	unsigned long count;
	unsigned int source;

	if (!persistent_freeze_peek(&event->freeze, &source, &count))
		return 0;
	if (event->parent && add_uevent_var(env, "PERSISTENT_SNAPSHOT_OF=%s", event->parent->name))
		return -ENOMEM;
	return add_uevent_var(env, "PERSISTENT_FROZEN=1") ?:
	       add_uevent_var(env, "PERSISTENT_FROZEN_BY=%s",
			      persistent_cause_name(event, source)) ?:
	       add_uevent_var(env, "PERSISTENT_FREEZES=%lu", count);
}

static struct class device_class = {
	.name		= "persistent",
	.devnode	= device_node,
	.dev_uevent	= device_uevent,
};

/* Undone by device_unregister(). */
struct device *persistent_device_add(struct persistent_event *event)
{
	return device_create(&device_class, NULL, MKDEV(major, event->id), event, "%s",
			     event->name);
}

int persistent_device_init(void)
{
	int err;

	major = __register_chrdev(0, 0, PERSISTENT_MAX_IDS, "persistent", &device_fops);
	if (major < 0)
		return major;
	err = class_register(&device_class);
	if (err)
		__unregister_chrdev(major, 0, PERSISTENT_MAX_IDS, "persistent");
	return err;
}

void persistent_device_exit(void)
{
	class_unregister(&device_class);
	__unregister_chrdev(major, 0, PERSISTENT_MAX_IDS, "persistent");
}
