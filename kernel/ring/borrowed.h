/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_RING_BORROWED_H
#define _PERSISTENT_RING_BORROWED_H

#include <linux/mm_types.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>

#include "ring/ring.h"

struct persistent_census;

/**
 * struct persistent_borrowed - a ring that perf allocated, and writes
 * @ring: the part that all rings have
 * @owner: the perf event through which it is mapped
 * @writers: the perf events whose samples go to it
 * @nr_writers: how many
 * @vma: stands for our mapping towards perf; in no address space
 * @trim_work: keeps a side-band ring from filling up
 * @census: what a large ring holds, or NULL; its event's producer owns it
 * @lock: guards @start
 * @start: the position at the last clear
 */
struct persistent_borrowed {
	struct persistent_ring ring;
	struct perf_event *owner;
	struct perf_event **writers;
	unsigned int nr_writers;
	struct vm_area_struct vma;
	struct delayed_work trim_work;
	struct persistent_census *census;
	spinlock_t lock; /* process context only */
	struct persistent_position start;
};

static inline struct persistent_borrowed *to_borrowed(const struct persistent_ring *ring)
{
	return container_of(ring, struct persistent_borrowed, ring);
}

bool persistent_is_perf_file(const struct file *file);
struct persistent_borrowed *persistent_borrow(struct file *file, unsigned int max_writers);
void persistent_borrowed_start(struct persistent_borrowed *borrowed);
void persistent_borrowed_clear(struct persistent_borrowed *borrowed);

#endif /* _PERSISTENT_RING_BORROWED_H */
