// SPDX-License-Identifier: GPL-2.0
/* Finds tracefs, and gets a tracepoint's format with no need of it. */
#include <errno.h>
#include <fcntl.h>
#include <linux/mount.h>
#include <mntent.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/buf.h"
#include "cmd/commands.h"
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

/* Returns the text, or NULL with errno set. */
static char *ask_for_format(const struct source *source, struct persistent_trace_format *request)
{
	char *text = NULL;

	for (u32 room = 16384;; room *= 2) {
		int result;

		text = xreallocarray(text, room, 1);
		*request = (struct persistent_trace_format){
			.size = sizeof(*request),
			.index = source->index,
			.buf_size = room,
			.buf = (uintptr_t)text,
		};
		do {
			result = ioctl(source->device, PERSISTENT_IOC_FORMAT, request);
		} while (result && errno == EINTR);
		if (result) {
			int error = errno;

			free(text);
			errno = error;
			return NULL;
		}
		if (request->length < room) {
			text[request->length] = '\0';
			return text;
		}
	}
}

bool trace_format_load(struct trace_format *format, const struct source *source)
{
	struct persistent_trace_format request;
	static bool warned;
	const char *colon;

	*format = (struct trace_format){ .text = ask_for_format(source, &request) };
	if (!format->text) {
		if (!warned)
			note("cannot read the format of %s, so fields are not decoded: %m%s",
			     source->name,
			     errno == EPERM ? "; check /sys/kernel/security/lockdown" : "");
		warned = true;
		return false;
	}
	colon = strchrnul(request.name, ':');
	format->system = xasprintf("%.*s", (int)(colon - request.name), request.name);
	format->name = xstrdup(*colon ? colon + 1 : colon);
	return true;
}

void trace_format_free(struct trace_format *format)
{
	free(format->system);
	free(format->name);
	free(format->text);
	*format = (struct trace_format){};
}

int command_tracepoints(const struct arguments *arguments)
{
	struct buf out = {};

	(void)arguments;
	out.data = tracefs_read("available_events", &out.length);
	if (!out.data)
		die("cannot list the tracepoints: %s", tracefs_remedy(errno));
	buf_print(&out);
	buf_free(&out);
	return EXIT_SUCCESS;
}
