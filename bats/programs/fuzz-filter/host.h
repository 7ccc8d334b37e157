/* SPDX-License-Identifier: GPL-2.0 */
/* What kernel/filter/host.h asks of a program. The build puts this ahead of the kernel's files. */
#ifndef TEST_FILTER_HOST_H
#define TEST_FILTER_HOST_H

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define u8	uint8_t
#define u16	uint16_t
#define u32	uint32_t
#define u64	uint64_t

#define BITS_PER_LONG		64
#define TASK_COMM_LEN		16
#define ALIGN(n, unit)		(((n) + (unit) - 1) / (unit) * (unit))
#define likely(condition)	(condition)
#define unlikely(condition)	(condition)
#define min(a, b)		((a) < (b) ? (a) : (b))
#define noinline
#define __printf(string, first)	__attribute__((format(printf, string, first)))
#define get_unaligned(pointer)	({					\
	typeof(*(pointer)) _type;					\
	u64 _value = 0;							\
									\
	memcpy(&_value, (const char *)(pointer), sizeof(_type));	\
	_value;								\
})

/* The hit that is being filtered. */
extern struct machine {
	unsigned int cpu, strings_held;
	int pid;
	char comm[TASK_COMM_LEN];
	/* Every odd address points to this, and no other can be read. */
	const char *string;
} machine;

#define persistent_host_cpu()		machine.cpu
#define persistent_host_pid()		machine.pid
#define persistent_host_comm()		machine.comm
#define persistent_host_cpu_longs()	2U

#endif
