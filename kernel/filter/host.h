/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that the parser and the evaluator ask of the machine. Only filter.c and
 * host.c are tied to the kernel. A program may compile the other files, once it
 * has defined its own version of what is here.
 */
#ifndef _PERSISTENT_FILTER_HOST_H
#define _PERSISTENT_FILTER_HOST_H

#ifdef __KERNEL__
#include <linux/cpumask.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/sched.h>
#include <linux/smp.h>
#include <linux/string.h>

static inline unsigned int persistent_host_cpu(void)
{
	return smp_processor_id();
}

static inline int persistent_host_pid(void)
{
	return current->pid;
}

/* TASK_COMM_LEN bytes. */
static inline const char *persistent_host_comm(void)
{
	return current->comm;
}

/* The length of a set of CPUs. */
static inline unsigned int persistent_host_cpu_longs(void)
{
	return cpumask_size() / sizeof(long);
}

/* persistent_host_get_string() works only between these two. */
int persistent_host_hold_buffers(void);
void persistent_host_drop_buffers(void);
#endif

/* A string behind a pointer is cut to this, with its NUL. */
#define PERSISTENT_HOST_STRING_SIZE	1024

/* A copy, to be put; or NULL if it cannot be read without a page fault. */
const char *persistent_host_get_string(unsigned long address, bool user, unsigned int *length);
void persistent_host_put_string(void);

/* These may sleep, and return an errno. -ENOENT says that there is no such function. */
int persistent_host_parse_cpus(const char *list, size_t length, unsigned long *cpus);
int persistent_host_find_function(const char *name, size_t length, u64 *address);
int persistent_host_function_at(u64 address, u64 *start, u64 *size);

#endif /* _PERSISTENT_FILTER_HOST_H */
