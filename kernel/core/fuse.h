/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_CORE_FUSE_H
#define _PERSISTENT_CORE_FUSE_H

#include <linux/atomic.h>
#include <linux/hrtimer.h>
#include <linux/irq_work.h>

/* In the place of a source's index, where a user has asked. */
#define PERSISTENT_BY_HAND	UINT_MAX

/**
 * struct persistent_cause - what froze an event, or had a snapshot taken
 * @time: that of the trigger's record
 * @cpu: where it fired
 * @source: its index, or PERSISTENT_BY_HAND
 */
struct persistent_cause {
	u64 time;
	unsigned int cpu;
	unsigned int source;
};

/**
 * struct persistent_fuse - gets from a trigger, in any context, to a function some time later
 * @delay: in nanoseconds; set before the first trigger
 * @blow: called in a hard interrupt, once for each lighting
 * @lit: from a trigger until a reset, during which others are turned away
 * @cause: that trigger; written by the one that set @lit
 * @kick: gets out of its context
 * @timer: waits out @delay
 */
struct persistent_fuse {
	u64 delay;
	void (*blow)(struct persistent_fuse *fuse);
	atomic_t lit;
	struct persistent_cause cause;
	struct irq_work kick;
	struct hrtimer timer;
};

void persistent_fuse_init(struct persistent_fuse *fuse, void (*blow)(struct persistent_fuse *fuse));
bool persistent_fuse_light(struct persistent_fuse *fuse, unsigned int source, u64 time);
void persistent_fuse_cancel(struct persistent_fuse *fuse);

/* It has blown, and its cause is no longer needed. */
static inline void persistent_fuse_reset(struct persistent_fuse *fuse)
{
	/* Pairs with the exchange in persistent_fuse_light(). */
	atomic_set_release(&fuse->lit, 0);
}

#endif /* _PERSISTENT_CORE_FUSE_H */
