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

void each_record(int fd, __u32 ring, __u32 flags, void (*take)(const struct perf_event_header *))
{
	static __u64 buffer[PERSISTENT_READ_MIN / sizeof(__u64)];
	struct persistent_read arg = {
		.size = sizeof(arg),
		.flags = PERSISTENT_READ_BEGIN | flags,
		.ring = ring,
		.buf_size = sizeof(buffer),
		.buf = (unsigned long)buffer,
	};
	const struct perf_event_header *record;
	const struct persistent_frame *frame;

	do {
		if (ioctl(fd, PERSISTENT_IOC_READ, &arg))
			err(1, "PERSISTENT_IOC_READ");
		for (size_t at = 0; at < arg.length; at += frame->size) {
			frame = (const void *)buffer + at;
			for (size_t in = frame->header_size; in < frame->size; in += record->size) {
				record = (const void *)frame + in;
				take(record);
			}
		}
	} while (arg.more);
}
