// SPDX-License-Identifier: GPL-2.0
/* The control device, and how a refusal gets to persist-ctl. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "module/request.h"

#define CONTROL_DEVICE "/dev/persistent-control"

static const char *errno_name(int error)
{
#define NAMED(name) { name, #name }
	static const struct {
		int error;
		const char *name;
	} names[] = {
		NAMED(E2BIG), NAMED(EACCES), NAMED(EBUSY), NAMED(EEXIST), NAMED(EINVAL),
		NAMED(ENODEV), NAMED(ENOENT), NAMED(ENOMEM), NAMED(ENOSPC), NAMED(EOPNOTSUPP),
		NAMED(EPERM), NAMED(EROFS),
	};
#undef NAMED

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (names[i].error == error)
			return names[i].name;
	return "OTHER";
}

void refuse(int error, const char *word, const char *format, ...)
{
	char cause[4096];
	va_list args;

	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);
	printf("%s\n%s\n%s\n", errno_name(error), word, cause);
	exit(EXIT_FAILURE);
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

void control_refuse(int control, int error)
{
	struct persistent_refusal why = { .size = sizeof(why) };

	if (ioctl(control, PERSISTENT_IOC_REFUSAL, &why) || (int)why.error != error)
		refuse(error, "", "%s", strerror(error));
	refuse(error, why.word, "%s", why.cause);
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
