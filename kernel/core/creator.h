/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_CORE_CREATOR_H
#define _PERSISTENT_CORE_CREATOR_H

#include <linux/sched.h>

/* Who made or holds an event. */
struct persistent_user {
	struct pid *pid;
	uid_t uid;
	char comm[TASK_COMM_LEN];
};

/**
 * struct persistent_creator - who made an event
 * @user: the process
 * @loginuid: who had logged in to do so, or -1
 * @parent: the name of the script or shell that ran it
 * @length: the bytes in use of @command
 * @command: the start of its arguments, each with a terminator
 */
struct persistent_creator {
	struct persistent_user user;
	uid_t loginuid;
	char parent[TASK_COMM_LEN];
	unsigned int length;
	char command[256];
};

void persistent_user_init(struct persistent_user *user);
void persistent_creator_init(struct persistent_creator *creator);
void persistent_creator_copy(struct persistent_creator *to, const struct persistent_creator *from);
ssize_t persistent_creator_show_command(const struct persistent_creator *creator, char *page);

#endif /* _PERSISTENT_CORE_CREATOR_H */
