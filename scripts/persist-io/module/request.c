// SPDX-License-Identifier: GPL-2.0
/* Asking the module for a change. */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "module/request.h"

#define CONTROL_DEVICE "/dev/persistent-control"

void module_load(void)
{
	char complaint[512] = "";
	struct utsname system;
	FILE *modprobe;

	if (!access(OUR_PMU, F_OK))
		return;
	if (access("/sys/bus", F_OK))
		die("sysfs is not mounted; run 'mount -t sysfs none /sys'");
	/* Through the shell, since in an initramfs modprobe may be only an applet of it. */
	modprobe = popen("PATH=$PATH:/usr/sbin:/sbin; modprobe perf_persistent 2>&1", "re");
	if (!modprobe)
		die("cannot run modprobe: %m");
	complaint[fread(complaint, 1, sizeof(complaint) - 1, modprobe)] = '\0';
	*strchrnul(complaint, '\n') = '\0';
	pclose(modprobe);
	if (!access(OUR_PMU, F_OK))
		return;
	if (geteuid())
		die("the perf_persistent module is not loaded; run this as root");
	note("cannot load the perf_persistent module%s%s", *complaint ? ": " : "", complaint);
	uname(&system);
	die("install it for kernel %s and run depmod; dmesg tells if the kernel refused it",
	    system.release);
}

bool module_has(const char *feature)
{
	char *text = read_file(AT_FDCWD, OUR_PMU "/features", NULL), *rest = text;
	const char *line;
	bool found = false;

	while ((line = next_line(&rest)))
		found |= !strcmp(line, feature);
	free(text);
	return found;
}

/* sysfs takes a page at a time; the module runs the line once it is whole. */
int write_line(int fd, const char *text)
{
	char *line = xasprintf("%s\n", text);
	const size_t length = strlen(line);
	int error = 0;

	for (size_t done = 0; done < length && !error;) {
		const ssize_t wrote = write(fd, line + done, length - done);

		if (wrote > 0)
			done += wrote;
		else
			error = wrote ? errno : EIO;
	}
	free(line);
	return error;
}

int write_attribute(const char *path, const char *text)
{
	char *whole = xasprintf(OUR_PMU "/%s", path);
	const int fd = open(whole, O_WRONLY | O_CLOEXEC);
	const int error = fd < 0 ? errno : write_line(fd, text);

	if (fd >= 0)
		close(fd);
	free(whole);
	return error;
}

/* Only root can open this file, so nobody else can hold the others up. */
void control_lock(void)
{
	/* It stays open, and so locked, until the program exits. */
	static int control;

	control = open(CONTROL_DEVICE, O_RDWR | O_CLOEXEC);
	if (control < 0 && is_denied(errno))
		die("cannot apply the config: %s is closed to this user; run it as root",
		    CONTROL_DEVICE);
	if (control < 0)
		die("cannot open %s: %m; is devtmpfs mounted on /dev?", CONTROL_DEVICE);
	if (flock(control, LOCK_EX))
		die("cannot take the lock: %m");
}

int control_open(void)
{
	int control = open(CONTROL_DEVICE, O_WRONLY | O_CLOEXEC);

	if (control < 0 && is_denied(errno))
		refuse(errno, "", "%m");
	if (control < 0)
		die("cannot open %s: %m; is devtmpfs mounted on /dev?", CONTROL_DEVICE);
	return control;
}

struct persistent_refusal control_reason(int control, int error)
{
	struct persistent_refusal why = { .size = sizeof(why) };
	const bool told = !ioctl(control, PERSISTENT_IOC_REFUSAL, &why) && (int)why.error == error;

	close(control);
	if (!told) {
		why = (struct persistent_refusal){ .error = error };
		snprintf(why.cause, sizeof(why.cause), "%s", strerror(error));
	}
	return why;
}

void control_refuse(int control, int error)
{
	const struct persistent_refusal why = control_reason(control, error);

	refuse(error, why.word, "%s", why.cause);
}

int control_change(int control, u32 id, const char *words, bool trial)
{
	struct persistent_command request = {
		.size = sizeof(request),
		.flags = trial ? PERSISTENT_COMMAND_TRY : 0,
		.id = id,
		.length = strlen(words),
		.text = (uintptr_t)words,
	};

	return ioctl(control, PERSISTENT_IOC_CHANGE, &request) ? errno : 0;
}

void control_detach(int control)
{
	if (ioctl(control, PERSISTENT_IOC_DETACH))
		control_refuse(control, errno);
	close(control);
}

int control_adopt(int control, const char *name, const struct perf_fds *set, bool keep)
{
	struct persistent_adopt request = {
		.size = sizeof(request),
		.flags = keep ? PERSISTENT_ADOPT_KEEP : 0,
		.nr_fds = set->count,
		.fds = (uintptr_t)set->fds,
		.labels = (uintptr_t)set->labels,
	};

	/* A name that fills the field is refused as too long. */
	memcpy(request.name, name, strnlen(name, sizeof(request.name)));
	return ioctl(control, PERSISTENT_IOC_ADOPT, &request) ? errno : 0;
}

void perf_fds_add(struct perf_fds *set, int fd, const char *label)
{
	if (set->count == PERSISTENT_ADOPT_MAX)
		refuse(EXPLAINED, "",
		       "it needs more than %d perf descriptors; use fewer sources, CPUs or threads",
		       PERSISTENT_ADOPT_MAX);
	if (set->count == set->room) {
		set->room = set->room ? 2 * set->room : 64;
		set->fds = xreallocarray(set->fds, set->room, sizeof(*set->fds));
		set->labels = xreallocarray(set->labels, set->room, sizeof(*set->labels));
	}
	set->fds[set->count] = fd;
	set->labels[set->count++] = (uintptr_t)label;
}

void perf_fds_close(struct perf_fds *set)
{
	for (u32 i = 0; i < set->count; i++)
		close(set->fds[i]);
	free(set->fds);
	free(set->labels);
	*set = (struct perf_fds){};
}

void raise_fd_limit(void)
{
	const rlim_t wanted = 2 * PERSISTENT_ADOPT_MAX;
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	if (limit.rlim_max < wanted && !setrlimit(RLIMIT_NOFILE, &(struct rlimit){ wanted, wanted }))
		return;
	/* If this is too few, whatever meets the limit says so. */
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}
