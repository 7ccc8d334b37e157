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

struct sample {
	struct perf_event_header header;
	__u64 id, ip;
	__u32 pid, tid;
	__u64 time;
	__u32 cpu, reserved;
	__u64 period;
	__u64 rest[];
};

struct raw {
	__u32 size;
	__u16 type;
	__u8 flags, preempt_count;
	__s32 pid;
};

static __u64 buffer[PERSISTENT_READ_MIN / sizeof(__u64)];
static unsigned int hidden_flags = RESCHEDULE_FLAGS;
static int has_chains;

static void take(const struct sample *sample)
{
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

static void read_ring(int fd, __u32 ring)
{
	struct persistent_read arg = {
		.size = sizeof(arg),
		.flags = PERSISTENT_READ_BEGIN,
		.ring = ring,
		.buf_size = sizeof(buffer),
		.buf = (unsigned long)buffer,
	};
	const struct persistent_frame *frame;
	const struct sample *sample;

	do {
		if (ioctl(fd, PERSISTENT_IOC_READ, &arg))
			err(1, "PERSISTENT_IOC_READ");
		for (size_t at = 0; at < arg.length; at += frame->size) {
			frame = (const void *)buffer + at;
			for (size_t in = frame->header_size; in < frame->size;
			     in += sample->header.size) {
				sample = (const void *)frame + in;
				take(sample);
			}
		}
	} while (arg.more);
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
		read_ring(fd, ring);
	return 0;
}
