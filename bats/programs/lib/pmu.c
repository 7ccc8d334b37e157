// SPDX-License-Identifier: GPL-2.0
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/perf_event.h>
#include <linux/perf_persistent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/pmu.h"

const char *pmu_folder = PMU;

int write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC), ret;

	if (fd < 0)
		return -1;
	ret = write(fd, text, strlen(text));
	close(fd);
	return ret;
}

int read_file(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), ret;

	*text = '\0';
	if (fd < 0)
		return -1;
	ret = read(fd, text, size - 1);
	close(fd);
	if (ret > 0)
		text[ret] = '\0';
	return ret;
}

long long read_number(const char *path)
{
	char text[32], *end;
	long long number;

	if (read_file(path, text, sizeof(text)) < 0)
		return -1;
	number = strtoll(text, &end, 10);
	return end == text ? -1 : number;
}

const char *attr_path(const char *name, const char *file)
{
	static char path[192];

	snprintf(path, sizeof(path), "%sinstances/%s/%s", pmu_folder, name, file);
	return path;
}

int open_node(const char *name, int flags)
{
	char path[128];

	snprintf(path, sizeof(path), "/dev/persistent/%s", name);
	return open(path, flags | O_CLOEXEC);
}

int open_perf(struct perf_event_attr *attr, int pid, int cpu)
{
	attr->size = sizeof(*attr);
	return syscall(SYS_perf_event_open, attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

int adopt_fds(int control, const char *name, const int *fds, int nr, int flags)
{
	struct persistent_adopt arg = {
		.size = sizeof(arg),
		.flags = flags,
		.nr_fds = nr,
		.fds = (unsigned long)fds,
	};

	snprintf(arg.name, sizeof(arg.name), "%s", name);
	return ioctl(control, PERSISTENT_IOC_ADOPT, &arg);
}

int unload_module(void)
{
	return syscall(SYS_delete_module, MODULE, O_NONBLOCK);
}
