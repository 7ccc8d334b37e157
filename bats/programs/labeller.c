// SPDX-License-Identifier: GPL-2.0
/*
 * labeller NAME LABEL...
 *
 * Count page faults on CPU 0 once for each label, and leave that adopted as NAME.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <linux/perf_persistent.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/device.h"

#define MAX_LABELS 16

int main(int argc, char **argv)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_PAGE_FAULTS,
	};
	__u64 labels[MAX_LABELS] = {};
	int fds[MAX_LABELS] = {}, control;
	struct persistent_adopt arg = {
		.size = sizeof(arg),
		.nr_fds = argc - 2,
		.fds = (unsigned long)fds,
		.labels = (unsigned long)labels,
	};

	if (argc < 3 || argc > 2 + MAX_LABELS)
		errx(2, "usage: labeller NAME LABEL...");
	snprintf(arg.name, sizeof(arg.name), "%s", argv[1]);
	for (int i = 0; i < argc - 2; i++) {
		labels[i] = (unsigned long)argv[2 + i];
		fds[i] = syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);
		if (fds[i] < 0)
			err(1, "perf_event_open");
	}
	control = open("/dev/persistent-control", O_RDWR);
	if (control < 0 || ioctl(control, PERSISTENT_IOC_ADOPT, &arg) ||
	    ioctl(control, PERSISTENT_IOC_DETACH))
		err(1, "cannot adopt them");
	return 0;
}
