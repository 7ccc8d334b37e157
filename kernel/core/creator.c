// SPDX-License-Identifier: GPL-2.0
/*
 * What is remembered of the process that makes or holds an event, which it may long outlive.
 */
#include <linux/audit.h>
#include <linux/cred.h>
#include <linux/ctype.h>
#include <linux/sysfs.h>
#include <linux/uaccess.h>

#include "core/creator.h"

void persistent_user_init(struct persistent_user *user)
{
	user->pid = get_pid(task_tgid(current));
	user->uid = from_kuid(&init_user_ns, current_uid());
	get_task_comm(user->comm, current);
}

/* Without a fault, since kernel code may make an event under any lock of the caller's. */
static void note_command(struct persistent_creator *creator)
{
	const struct mm_struct *mm = current->flags & PF_KTHREAD ? NULL : current->mm;
	unsigned long start, length;

	if (!mm)
		return;
	start = READ_ONCE(mm->arg_start);
	length = min_t(unsigned long, READ_ONCE(mm->arg_end) - start, sizeof(creator->command));
	if (!copy_from_user_nofault(creator->command, (const void __user *)start, length))
		creator->length = length;
}

void persistent_creator_init(struct persistent_creator *creator)
{
	persistent_user_init(&creator->user);
	creator->loginuid = from_kuid(&init_user_ns, audit_get_loginuid(current));
	rcu_read_lock();
	get_task_comm(creator->parent, rcu_dereference(current->real_parent));
	rcu_read_unlock();
	note_command(creator);
}

void persistent_creator_copy(struct persistent_creator *to, const struct persistent_creator *from)
{
	put_pid(to->user.pid);
	*to = *from;
	get_pid(to->user.pid);
}

/* For sysfs: blanks between the arguments, and so none inside them. */
ssize_t persistent_creator_show_command(const struct persistent_creator *creator, char *page)
{
	unsigned int i;
	int len = 0;

	for (i = 0; i < creator->length; i++) {
		u8 c = creator->command[i];

		if (isascii(c) && isgraph(c) && c != '\\')
			len += sysfs_emit_at(page, len, "%c", c);
		else if (c)
			len += sysfs_emit_at(page, len, "\\%03o", c);
		else if (i + 1 < creator->length)
			len += sysfs_emit_at(page, len, " ");
	}
	return len + sysfs_emit_at(page, len, "%s\n", i == sizeof(creator->command) ? "..." : "");
}
