// SPDX-License-Identifier: GPL-2.0
/* Finds the running kernel's tracefs, or mounts it. */
#include <errno.h>
#include <fcntl.h>
#include <linux/mount.h>
#include <mntent.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "machine/tracefs.h"

static int open_if_tracefs(const char *path)
{
	int dir = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (dir >= 0 && faccessat(dir, "available_events", F_OK, 0)) {
		close(dir);
		return -1;
	}
	return dir;
}

static int open_any_mount(void)
{
	FILE *mounts = setmntent("/proc/mounts", "re");
	const struct mntent *entry;
	int dir = -1;

	if (!mounts)
		return -1;
	while (dir < 0 && (entry = getmntent(mounts)))
		if (!strcmp(entry->mnt_type, "tracefs"))
			dir = open_if_tracefs(entry->mnt_dir);
	endmntent(mounts);
	return dir;
}

/* A mount that is attached nowhere goes when we exit, and leaves the system as it was. */
static int mount_privately(void)
{
	int context = syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC);
	int dir = -1;

	if (context < 0)
		return -1;
	if (!syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		dir = syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
	close(context);
	return dir;
}

char *tracefs_read(const char *path, size_t *length)
{
	static int root = -1, error;

	if (root < 0 && !error) {
		root = open_if_tracefs("/sys/kernel/tracing");
		if (root < 0)
			root = open_any_mount();
		if (root < 0)
			root = mount_privately();
		if (root < 0)
			error = errno;
	}
	if (error) {
		errno = error;
		return NULL;
	}
	return read_file(root, path, length);
}

const char *tracefs_remedy(int error)
{
	if (is_denied(error))
		return "run as root, or get read access to /sys/kernel/tracing";
	if (error == ENODEV)
		return "this kernel was built without tracing";
	return strerror(error);
}
