// SPDX-License-Identifier: GPL-2.0
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <linux/perf_persistent.h>
#include <stdio.h>
#include <sys/ioctl.h>

#include "lib/device.h"

int open_event(const char *name, int flags)
{
	char path[128];
	int fd;

	snprintf(path, sizeof(path), "/dev/persistent/%s", name);
	fd = open(path, flags);
	if (fd < 0)
		err(1, "%s", path);
	return fd;
}

struct persistent_info event_info(int fd)
{
	struct persistent_info info = { .size = sizeof(info) };

	if (ioctl(fd, PERSISTENT_IOC_INFO, &info))
		err(1, "PERSISTENT_IOC_INFO");
	return info;
}
