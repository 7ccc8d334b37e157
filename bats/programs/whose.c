// SPDX-License-Identifier: GPL-2.0
/*
 * whose NAME
 *
 * For each run of an event's samples that share a ring, a task's name and a cgroup,
 * print "COMM COUNT PATH". If the module has no path, an errno's name stands for it.
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

#include "lib/device.h"

static struct persistent_comm run;
static unsigned long count;
static int fd;

static void end_run(void)
{
	char path[PATH_MAX];
	struct persistent_cgroup arg = {
		.size = sizeof(arg),
		.id = run.cgroup,
		.buf = (unsigned long)path,
		.buf_size = sizeof(path),
	};

	if (count)
		printf("%s %lu %s\n", run.comm, count,
		       ioctl(fd, PERSISTENT_IOC_CGROUP, &arg) ? strerrorname_np(errno) : path);
	count = 0;
}

static void take(const struct perf_event_header *record)
{
	const struct persistent_comm *comm = (const void *)record;

	if (record->type == PERF_RECORD_SAMPLE) {
		count++;
		return;
	}
	if (record->type != PERF_RECORD_COMM || record->size != sizeof(*comm))
		errx(1, "a record of type %u and size %u", record->type, record->size);
	if (comm->cgroup != run.cgroup || strcmp(comm->comm, run.comm))
		end_run();
	run = *comm;
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: whose NAME");
	fd = open_event(argv[1], O_RDONLY);
	for (__u32 ring = 0; ring < event_info(fd).nr_rings; ring++) {
		each_record(fd, ring, PERSISTENT_READ_CGROUPS, take);
		end_run();
	}
	return 0;
}
