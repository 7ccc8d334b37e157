// SPDX-License-Identifier: GPL-2.0
/*
 * Who may do what. Kernel counters bypass the checks of perf_event_open(), so
 * these are the only ones.
 */
#include <linux/capability.h>
#include <linux/fs.h>
#include <linux/security.h>
#include <linux/user_namespace.h>

#include "lib/access.h"
#include "lib/error.h"

/* For requests from the kernel itself, which has no capabilities to check. */
int persistent_may_record(struct persistent_refusal *why)
{
	if (security_locked_down(LOCKDOWN_PERF))
		return persistent_refuse(why, -EPERM, NULL,
					 "the kernel is in confidentiality lockdown");
	return 0;
}

/*
 * The opener of @file must qualify as well as the caller, or a privileged
 * program could be handed the file as its stdout.
 */
int persistent_may_change(const struct file *file, struct persistent_refusal *why)
{
	if (!(file->f_mode & FMODE_WRITE))
		return persistent_refuse(why, -EPERM, NULL, "the device is open for reading only");
	if (!capable(CAP_SYS_ADMIN) || !file_ns_capable(file, &init_user_ns, CAP_SYS_ADMIN))
		return persistent_refuse(why, -EPERM, NULL,
					 "needs CAP_SYS_ADMIN in the initial user namespace");
	return persistent_may_record(why);
}

/* Where modules lie. /proc/modules asks this of its opener too, unless the sysctls waive it. */
bool persistent_may_see_layout(const struct file *file)
{
	return file_ns_capable(file, &init_user_ns, CAP_SYSLOG);
}
