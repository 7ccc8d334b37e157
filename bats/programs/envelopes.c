// SPDX-License-Identifier: GPL-2.0
/*
 * envelopes [-r] NAME
 *
 * Print, for each record of an event of tracepoints, all but its time and its own fields:
 * task, CPU, source, period, mode, address, call chain, size and common fields.
 * The flags that ask for a reschedule can change at any time, so only -r shows those.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

#include "lib/device.h"

#define RESCHEDULE_FLAGS 0x26

struct raw {
	__u32 size;
	__u16 type;
	__u8 flags, preempt_count;
	__s32 pid;
};

static unsigned int hidden_flags = RESCHEDULE_FLAGS;
static int has_chains;

static void take(const struct perf_event_header *record)
{
	const struct sample *sample = (const void *)record;
	static char comm[16];
	const __u64 *next = sample->rest;
	struct raw raw;

	if (sample->header.type == PERF_RECORD_COMM)
		memcpy(comm, &sample->ip, sizeof(comm) - 1);
	if (sample->header.type != PERF_RECORD_SAMPLE)
		return;
	printf("%s %u/%u cpu=%u source=%llu period=%llu misc=%x ip=%llx", comm, sample->pid,
	       sample->tid, sample->cpu, sample->id, sample->period, sample->header.misc, sample->ip);
	for (__u64 left = has_chains ? *next++ : 0; left; left--)
		printf(" <%llx", *next++);
	memcpy(&raw, next, sizeof(raw));
	printf(" size=%u type=%u flags=%x preempt=%x pid=%d\n", raw.size, raw.type,
	       raw.flags & ~hidden_flags, raw.preempt_count, raw.pid);
}

int main(int argc, char **argv)
{
	struct perf_event_attr attr;
	struct persistent_source_info source = {
		.size = sizeof(source),
		.attr = (unsigned long)&attr,
		.attr_size = sizeof(attr),
	};
	int fd;

	if (argc == 3 && !strcmp(argv[1], "-r"))
		hidden_flags = 0;
	else if (argc != 2)
		errx(2, "usage: envelopes [-r] NAME");
	fd = open_event(argv[argc - 1], O_RDONLY);
	if (ioctl(fd, PERSISTENT_IOC_SOURCE, &source))
		err(1, "PERSISTENT_IOC_SOURCE");
	has_chains = !!(attr.sample_type & PERF_SAMPLE_CALLCHAIN);
	for (__u32 ring = 0; ring < event_info(fd).nr_rings; ring++)
		each_record(fd, ring, 0, take);
	return 0;
}
