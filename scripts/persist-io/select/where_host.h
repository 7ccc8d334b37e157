/* SPDX-License-Identifier: GPL-2.0 */
/* What kernel/filter/host.h asks of a program. The build puts this ahead of the kernel's files. */
#ifndef PERSIST_IO_SELECT_WHERE_HOST_H
#define PERSIST_IO_SELECT_WHERE_HOST_H

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "machine/cpulist.h"
#include "machine/machine.h"

#define BITS_PER_LONG		(8 * sizeof(long))
#define TASK_COMM_LEN		COMM_SIZE
#define ALIGN(n, unit)		(((n) + (unit) - 1) / (unit) * (unit))
#define likely(condition)	__builtin_expect(!!(condition), 1)
#define unlikely(condition)	__builtin_expect(!!(condition), 0)
#define min(a, b)		((a) < (b) ? (a) : (b))
#define noinline
#define get_unaligned(pointer)	({					\
	typeof(((void)0, *(pointer))) _value;				\
									\
	memcpy(&_value, (const char *)(pointer), sizeof(_value));	\
	_value;								\
})

/* What the kernel would take from itself, and from the current task. */
extern struct where_host {
	struct machine *machine;	/* while an expression is parsed */
	int cpu;			/* the rest, while one is run */
	int tid;
	const char *comm;
} where_host;

#define persistent_host_cpu()		((unsigned int)where_host.cpu)
#define persistent_host_pid()		where_host.tid
#define persistent_host_comm()		where_host.comm
#define persistent_host_cpu_longs()	(CPULIST_MAX / BITS_PER_LONG)

#endif
