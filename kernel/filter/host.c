// SPDX-License-Identifier: GPL-2.0
/* The kernel's answers to a filter: strings behind pointers, lists of CPUs, and functions. */
#include <linux/kallsyms.h>
#include <linux/kprobes.h>
#include <linux/percpu.h>
#include <linux/slab.h>
#include <linux/spinlock.h>
#include <linux/uaccess.h>

#include "filter/host.h"

/* An aligned piece this small lies within one page, and under one memory tag. */
#define PIECE	16

/* Too large for the stack. Hits nest: task, softirq, interrupt and NMI. */
struct buffers {
	unsigned int in_use;
	char strings[PERF_NR_CONTEXTS][PERSISTENT_HOST_STRING_SIZE];
};

/* One set for all filters, while any follows a pointer. The lock is for these two. */
static DEFINE_SPINLOCK(buffers_lock);
static struct buffers __percpu *buffers;
static unsigned long nr_holders;

int persistent_host_hold_buffers(void)
{
	struct buffers __percpu *spare = alloc_percpu(struct buffers);

	if (!spare)
		return -ENOMEM;
	spin_lock_bh(&buffers_lock);
	if (!nr_holders++)
		swap(buffers, spare);
	spin_unlock_bh(&buffers_lock);
	free_percpu(spare);
	return 0;
}

void persistent_host_drop_buffers(void)
{
	struct buffers __percpu *unused = NULL;

	spin_lock_bh(&buffers_lock);
	if (!--nr_holders)
		swap(buffers, unused);
	spin_unlock_bh(&buffers_lock);
	free_percpu(unused);
}

/* The kernel's own copies of a string that take no fault are not exported. */
static int copy_string(char *to, unsigned long from, bool user)
{
	const unsigned int most = PERSISTENT_HOST_STRING_SIZE - 1;
	unsigned int length = 0;

	while (length < most) {
		unsigned long at = from + length;
		unsigned int piece = min_t(unsigned int, PIECE - at % PIECE, most - length);
		unsigned int found;

		if (user ? copy_from_user_nofault(to + length, (const void __user *)at, piece) :
			   copy_from_kernel_nofault(to + length, (const void *)at, piece))
			return -EFAULT;
		found = strnlen(to + length, piece);
		length += found;
		if (found < piece)
			break;
	}
	to[length] = '\0';
	return length;
}

const char *persistent_host_get_string(unsigned long address, bool user, unsigned int *length)
{
	unsigned int level = this_cpu_inc_return(buffers->in_use) - 1;

	/* An interrupt must see the buffer taken before it is written. */
	barrier();
	if (level < PERF_NR_CONTEXTS) {
		char *string = this_cpu_ptr(buffers)->strings[level];
		int copied = copy_string(string, address, user);

		if (copied >= 0) {
			*length = copied;
			return string;
		}
	}
	persistent_host_put_string();
	return NULL;
}

void persistent_host_put_string(void)
{
	barrier();
	this_cpu_dec(buffers->in_use);
}

int persistent_host_parse_cpus(const char *list, size_t length, unsigned long *cpus)
{
	char *copy = kmemdup_nul(list, length, GFP_KERNEL);
	int err;

	if (!copy)
		return -ENOMEM;
	err = cpulist_parse(copy, to_cpumask(cpus));
	kfree(copy);
	return err;
}

/* A module can look a name up only as the place for a kprobe. This one is never armed. */
int persistent_host_find_function(const char *name, size_t length, u64 *address)
{
	struct kprobe probe = { .flags = KPROBE_FLAG_DISABLED };
	char *copy = kmemdup_nul(name, length, GFP_KERNEL);
	int err;

	if (!copy)
		return -ENOMEM;
	probe.symbol_name = copy;
	err = register_kprobe(&probe);
	if (!err)
		unregister_kprobe(&probe);
	kfree(copy);

	/* A function that may not be probed has been found all the same. */
	*address = (unsigned long)probe.addr;
	return probe.addr ? 0 : err;
}

int persistent_host_function_at(u64 address, u64 *start, u64 *size)
{
	char *symbol = kmalloc(KSYM_SYMBOL_LEN, GFP_KERNEL);
	const char *place;
	int err = -ENOENT;
	u64 offset;

	if (!symbol)
		return -ENOMEM;
	/* NAME+OFFSET/SIZE, or a bare number if it is in no symbol. */
	sprint_symbol(symbol, address);
	place = strchr(symbol, '+');
	if (place && sscanf(place, "+%llx/%llx", &offset, size) == 2 && *size) {
		*start = address - offset;
		err = 0;
	}
	kfree(symbol);
	return err;
}
