/* SPDX-License-Identifier: GPL-2.0 */
/* Shared by the test programs that use the devices directly. */
#ifndef TEST_DEVICE_H
#define TEST_DEVICE_H

#include <linux/perf_event.h>
#include <linux/perf_persistent.h>

/* As an event that the module defines gives it. */
struct sample {
	struct perf_event_header header;
	__u64 id, ip;
	__u32 pid, tid;
	__u64 time;
	__u32 cpu, reserved;
	__u64 period;
	__u64 rest[];
};

int open_event(const char *name, int flags);
struct persistent_info event_info(int fd);

/* Reads one pass over the ring. @flags are PERSISTENT_READ_ flags besides BEGIN. */
void each_record(int fd, __u32 ring, __u32 flags, void (*take)(const struct perf_event_header *));

#endif
