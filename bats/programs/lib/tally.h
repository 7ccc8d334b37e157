/* SPDX-License-Identifier: GPL-2.0 */
/* Checking and counting the records of one event at a time, whose source 0 is emit's tracepoint. */
#ifndef TEST_TALLY_H
#define TEST_TALLY_H

#include <linux/perf_persistent.h>
#include <stdbool.h>
#include <stddef.h>

#define MAX_CPUS 64

/* The size of perf's raw part, then syscalls:sys_enter_fadvise64. */
struct __attribute__((packed)) emitted {
	__u32 size;
	__u16 type;
	__u8 flags, preempt_count;
	__u32 pid;
	__u64 syscall_nr, tag, number, check, advice;
};

struct tally {
	__u64 shown, lost, first, last, time;
	/* The number due next is at least last + 1, and at most this much more. */
	__u64 slack;
	__u32 named_tid;
	bool seen;
	/* Numbers may be missing that the ring was never offered. */
	bool loose;
};

extern struct tally tallies[1 + MAX_CPUS];
extern struct persistent_info info;
/* Where reads go. The program allocates it. */
extern void *buffer;
extern size_t buffer_size;

static inline bool is_whole(const struct emitted *e)
{
	return !e->advice && e->check == e->number * 7 + e->tag;
}

__u64 add_loss(__u64 a, __u64 b);
void check_frames(size_t length);

/* Returns whether the ring's pass has more. */
bool read_once(int fd, __u32 ring);

void read_passes(int fd);

/* Start from nothing, on the event that @fd has open. */
void begin_tally(int fd);

#endif
