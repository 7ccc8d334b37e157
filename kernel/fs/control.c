// SPDX-License-Identifier: GPL-2.0
/*
 * /dev/persistent-control: makes events that its open file holds, and takes the
 * commands whose refusal a program wants to be sure is its own.
 */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uio.h>

#include "adopted/adopt.h"
#include "core/event.h"
#include "core/registry.h"
#include "defined/producer.h"
#include "fs/control.h"
#include "fs/ioctl.h"
#include "fs/transfer.h"
#include "lib/access.h"
#include "lib/error.h"
#include "lib/text.h"
#include "snapshot/take.h"

struct made {
	struct list_head node;
	struct persistent_hold hold;
};

/**
 * struct control - an open file
 * @lock: serializes its requests
 * @made: its events, a list of struct made
 * @nr_made: how many
 * @written: bytes that it has taken, which tells a command's pieces apart
 * @why: the outcome of its last request
 */
struct control {
	struct mutex lock; /* see above */
	struct list_head made;
	unsigned int nr_made;
	loff_t written;
	struct persistent_refusal why;
};

static bool started;

static int control_open(struct inode *inode, struct file *file)
{
	struct control *control;

	/* Pairs with persistent_control_start(). */
	if (!smp_load_acquire(&started))
		return -ENODEV;
	control = kzalloc(sizeof(*control), GFP_KERNEL_ACCOUNT);
	if (!control)
		return -ENOMEM;
	mutex_init(&control->lock);
	INIT_LIST_HEAD(&control->made);
	file->private_data = control;
	return stream_open(inode, file);
}

static int control_release(struct inode *inode, struct file *file)
{
	struct control *control = file->private_data;
	struct made *made, *next;

	list_for_each_entry_safe(made, next, &control->made, node) {
		persistent_hold_drop(&made->hold);
		kfree(made);
	}
	kfree(control);
	return 0;
}

static struct made *alloc_made(void)
{
	struct made *made = kzalloc(sizeof(*made), GFP_KERNEL);

	if (made)
		made->hold.kind = "control";
	return made;
}

static int keep_made(struct control *control, struct made *made, int err)
{
	if (err) {
		kfree(made);
		return err;
	}
	list_add_tail(&made->node, &control->made);
	control->nr_made++;
	return 0;
}

static int create(const char *text, void *control, struct persistent_refusal *why)
{
	struct made *made = alloc_made();

	if (!made)
		return persistent_refuse_nomem(why, NULL);
	return keep_made(control, made, persistent_create(text, &made->hold, why));
}

static int adopt(struct control *control, const void __user *user)
{
	struct persistent_adopt arg;
	struct made *made;
	int err;

	err = persistent_arg_get(&arg, sizeof(arg), user);
	if (err)
		return persistent_refuse(&control->why, err, NULL, "bad struct persistent_adopt");
	made = alloc_made();
	if (!made)
		return persistent_refuse_nomem(&control->why, NULL);
	return keep_made(control, made, persistent_adopt(&arg, &made->hold, &control->why));
}

static int run_command(unsigned int cmd, const struct persistent_command *arg, const char *text,
		       struct persistent_refusal *why)
{
	struct persistent_hold hold = { .kind = "control" };
	int err;

	if (cmd == PERSISTENT_IOC_CHANGE && strlen(text) != arg->length)
		return persistent_refuse(why, -EINVAL, NULL, "the command holds a NUL byte");
	if (persistent_hold_take(&hold, arg->id))
		return persistent_refuse(why, -ENOENT, NULL, "no such event");
	if (cmd == PERSISTENT_IOC_CHANGE)
		err = persistent_event_change(hold.event, text, arg->flags, why);
	else
		err = persistent_event_mark(hold.event, text, arg->length, why);
	persistent_hold_drop(&hold);
	return err;
}

/* A change or a mark. *@text is set to a copy of its text, for the caller to free. */
static int take_command(unsigned int cmd, const void __user *user, char **text,
			struct persistent_refusal *why)
{
	u32 known = cmd == PERSISTENT_IOC_CHANGE ? PERSISTENT_COMMAND_TRY : 0;
	struct persistent_command arg;
	int err = persistent_arg_get(&arg, sizeof(arg), user);

	if (err || arg.flags & ~known)
		return persistent_refuse(why, err ?: -EINVAL, NULL,
					 "bad struct persistent_command");
	if (arg.length > PERSISTENT_TEXT_MAX)
		return persistent_refuse(why, -E2BIG, NULL, "the command is longer than %d bytes",
					 PERSISTENT_TEXT_MAX);
	*text = kvzalloc(arg.length + 1, GFP_KERNEL);
	if (!*text)
		return persistent_refuse_nomem(why, NULL);
	if (copy_from_user(*text, u64_to_user_ptr(arg.text), arg.length))
		return persistent_refuse(why, -EFAULT, NULL, "cannot read the command");
	return run_command(cmd, &arg, *text, why);
}

/* A freeze or a snapshot. */
static int act_by_hand(unsigned int cmd, void __user *user, struct persistent_refusal *why)
{
	struct persistent_hold hold = { .kind = "control" };
	struct persistent_by_hand arg;
	int err = persistent_arg_get(&arg, sizeof(arg), user);

	if (!err && (arg.flags || arg.reserved))
		err = -EINVAL;
	/* Once before, so that no snapshot is taken whose name cannot be told. */
	err = err ?: persistent_arg_put(user, &arg, sizeof(arg));
	if (err)
		return persistent_refuse(why, err, NULL, "bad struct persistent_by_hand");
	if (persistent_hold_take(&hold, arg.id))
		return persistent_refuse(why, -ENOENT, NULL, "no such event");

	strscpy_pad(arg.name, hold.event->name, sizeof(arg.name));
	if (cmd == PERSISTENT_IOC_FREEZE)
		err = persistent_event_freeze(hold.event, why);
	else
		err = persistent_snapshot_by_hand(hold.event, arg.name, why);
	persistent_hold_drop(&hold);
	if (!err && persistent_arg_put(user, &arg, sizeof(arg)))
		return persistent_refuse(why, -EFAULT, arg.name, "cannot tell the name");
	return err;
}

/* Not .write, which would get each part of a writev() as a command. */
static ssize_t control_write(struct kiocb *iocb, struct iov_iter *from)
{
	/* Enough to be refused as too long. */
	size_t count = min_t(size_t, iov_iter_count(from), PERSISTENT_TEXT_MAX + 1);
	const struct file *file = iocb->ki_filp;
	struct control *control = file->private_data;
	bool copied;
	ssize_t ret;
	char *text;

	if (!count)
		return 0;
	text = kvmalloc(count, GFP_KERNEL);
	copied = text && copy_from_iter_full(text, count, from);

	mutex_lock(&control->lock);
	memset(&control->why, 0, sizeof(control->why));
	if (copied) {
		ret = persistent_transfer_write(file, text, control->written, count, create,
						control, &control->why);
	} else {
		ret = text ? persistent_refuse(&control->why, -EFAULT, NULL,
					       "cannot read the command") :
			     persistent_refuse_nomem(&control->why, NULL);
		persistent_error_log(&control->why, NULL);
	}
	if (ret > 0)
		control->written += ret;
	mutex_unlock(&control->lock);
	kvfree(text);
	return ret;
}

static int control_flush(struct file *file, fl_owner_t owner)
{
	struct control *control = file->private_data;
	int err;

	/* A writer that was killed in mid-command has not finished it. */
	if (current->flags & PF_EXITING)
		return 0;
	mutex_lock(&control->lock);
	err = persistent_transfer_flush(file, control->written, create, control, &control->why);
	mutex_unlock(&control->lock);
	return err;
}

static int set_detached(struct control *control, bool detach)
{
	struct persistent_event **events;
	unsigned int nr = 0;
	struct made *made;
	int err;

	if (!control->nr_made)
		return persistent_refuse(&control->why, -ENOENT, NULL,
					 "this file has made no event");
	events = kvmalloc_array(control->nr_made, sizeof(*events), GFP_KERNEL);
	if (!events)
		return persistent_refuse_nomem(&control->why, NULL);

	list_for_each_entry(made, &control->made, node)
		events[nr++] = made->hold.event;
	err = persistent_detach_events(events, nr, detach, &control->why);
	kvfree(events);
	return err;
}

static int get_refusal(struct control *control, void __user *user)
{
	struct persistent_refusal why;
	int err = persistent_arg_get_grown(&why, sizeof(why), offsetof(typeof(why), place), user);
	u32 size;

	if (err)
		return err;
	if (why.flags || why.reserved)
		return -EINVAL;

	mutex_lock(&control->lock);
	size = why.size;
	why = control->why;
	why.size = size;
	mutex_unlock(&control->lock);
	return persistent_arg_put_grown(user, &why, sizeof(why));
}

static long control_ioctl(struct file *file, unsigned int cmd, unsigned long address)
{
	bool has_text = cmd == PERSISTENT_IOC_CHANGE || cmd == PERSISTENT_IOC_MARK;
	bool by_hand = cmd == PERSISTENT_IOC_FREEZE || cmd == PERSISTENT_IOC_SNAPSHOT;
	struct control *control = file->private_data;
	char *text = NULL;
	int err;

	if (cmd == PERSISTENT_IOC_REFUSAL)
		return get_refusal(control, (void __user *)address);
	if (cmd != PERSISTENT_IOC_DETACH && cmd != PERSISTENT_IOC_ATTACH &&
	    cmd != PERSISTENT_IOC_ADOPT && !has_text && !by_hand)
		return -ENOTTY;
	err = control_flush(file, NULL);
	if (err)
		return err;

	mutex_lock(&control->lock);
	memset(&control->why, 0, sizeof(control->why));
	err = persistent_may_change(file, &control->why);
	if (!err && cmd == PERSISTENT_IOC_ADOPT)
		err = adopt(control, (const void __user *)address);
	else if (!err && has_text)
		err = take_command(cmd, (const void __user *)address, &text, &control->why);
	else if (!err && by_hand)
		err = act_by_hand(cmd, (void __user *)address, &control->why);
	else if (!err)
		err = set_detached(control, cmd == PERSISTENT_IOC_DETACH);
	if (err)
		persistent_error_log(&control->why, text);
	mutex_unlock(&control->lock);
	kvfree(text);
	return err;
}

static const struct file_operations control_fops = {
	.owner		= THIS_MODULE,
	.open		= control_open,
	.release	= control_release,
	.write_iter	= control_write,
	.flush		= control_flush,
	.unlocked_ioctl	= control_ioctl,
	.compat_ioctl	= compat_ptr_ioctl,
};

static struct miscdevice control_device = {
	.minor	= MISC_DYNAMIC_MINOR,
	.name	= "persistent-control",
	.fops	= &control_fops,
	.mode	= 0600,
};

int persistent_control_init(void)
{
	return misc_register(&control_device);
}

void persistent_control_start(void)
{
	/* Whoever opens the device finds the rest of the module set up. */
	smp_store_release(&started, true);
}

void persistent_control_exit(void)
{
	misc_deregister(&control_device);
}
