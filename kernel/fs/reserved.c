// SPDX-License-Identifier: GPL-2.0
/*
 * /dev/persistent-reserved: what earlier boots have left, as raw bytes. They have
 * kernel addresses and everybody's doings, and nothing is known of who might read
 * them then. So it is for those who could record it all now.
 */
#include <linux/capability.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "book/region.h"
#include "book/slot.h"
#include "crash/crash.h"
#include "fs/ioctl.h"
#include "fs/reserved.h"
#include "lib/access.h"

/* At each read too, since lockdown may come after the open. */
static int may_read(void)
{
	struct persistent_refusal why;

	return capable(CAP_SYS_ADMIN) ? persistent_may_record(&why) : -EPERM;
}

static int reserved_open(struct inode *inode, struct file *file)
{
	return may_read();
}

static ssize_t reserved_read(struct file *file, char __user *buf, size_t count, loff_t *pos)
{
	int err = may_read();
	size_t done = 0;
	void *page;

	if (err)
		return err;
	/* By way of a copy, since no lock is held while user space is written to. */
	page = kmalloc(PAGE_SIZE, GFP_KERNEL_ACCOUNT);
	if (!page)
		return -ENOMEM;
	while (done < count && *pos < persistent_region.size && !fatal_signal_pending(current)) {
		size_t part = min_t(size_t, count - done, PAGE_SIZE - offset_in_page(*pos));

		persistent_slots_read(page, *pos, part);
		if (copy_to_user(buf + done, page, part)) {
			err = -EFAULT;
			break;
		}
		*pos += part;
		done += part;
		cond_resched();
	}
	kfree(page);
	return done ?: err;
}

static loff_t reserved_llseek(struct file *file, loff_t offset, int whence)
{
	return fixed_size_llseek(file, offset, whence, persistent_region.size);
}

static int describe(void __user *user)
{
	struct persistent_reserved arg;
	int err = persistent_arg_get(&arg, sizeof(arg), user);

	if (err || arg.flags)
		return err ?: -EINVAL;
	arg = (struct persistent_reserved) {
		.address = persistent_region.address,
		.length = persistent_region.size,
		.room = persistent_crash_room(),
		.state = persistent_slots_state(),
	};
	strscpy(arg.cause, persistent_region.why.cause, sizeof(arg.cause));
	return persistent_arg_put(user, &arg, sizeof(arg));
}

static int mark_saved(const struct file *file, const void __user *user)
{
	struct persistent_refusal why;
	struct persistent_saved arg;
	uuid_t boot_id;
	int err = persistent_may_change(file, &why) ?: persistent_arg_get(&arg, sizeof(arg), user);

	if (err || arg.flags)
		return err ?: -EINVAL;
	import_uuid(&boot_id, arg.boot_id);
	return persistent_slots_mark_saved(&boot_id);
}

static long reserved_ioctl(struct file *file, unsigned int cmd, unsigned long address)
{
	if (cmd == PERSISTENT_IOC_RESERVED)
		return describe((void __user *)address);
	if (cmd == PERSISTENT_IOC_SAVED)
		return mark_saved(file, (const void __user *)address);
	return -ENOTTY;
}

static const struct file_operations reserved_fops = {
	.owner		= THIS_MODULE,
	.open		= reserved_open,
	.read		= reserved_read,
	.llseek		= reserved_llseek,
	.unlocked_ioctl	= reserved_ioctl,
	.compat_ioctl	= compat_ptr_ioctl,
};

static struct miscdevice reserved_device = {
	.minor	= MISC_DYNAMIC_MINOR,
	.name	= "persistent-reserved",
	.fops	= &reserved_fops,
	.mode	= 0600,
};

/* An open file cannot stop a failing init, so this is for when nothing can fail any more. */
int persistent_reserved_init(void)
{
	int err = misc_register(&reserved_device);

	if (err)
		reserved_device.this_device = NULL;
	return err;
}

void persistent_reserved_exit(void)
{
	if (reserved_device.this_device)
		misc_deregister(&reserved_device);
}
