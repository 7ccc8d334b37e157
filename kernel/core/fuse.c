// SPDX-License-Identifier: GPL-2.0
/*
 * The time between a trigger and its effect. All of it runs in hard interrupts,
 * also on PREEMPT_RT, since the trigger may be about a task that hogs this CPU.
 */
#include <linux/smp.h>

#include "core/fuse.h"

static enum hrtimer_restart expire(struct hrtimer *timer)
{
	struct persistent_fuse *fuse = container_of(timer, typeof(*fuse), timer);

	fuse->blow(fuse);
	return HRTIMER_NORESTART;
}

static void kick(struct irq_work *irq_work)
{
	struct persistent_fuse *fuse = container_of(irq_work, typeof(*fuse), kick);

	if (fuse->delay)
		hrtimer_start(&fuse->timer, fuse->cause.time + fuse->delay, HRTIMER_MODE_ABS_HARD);
	else
		fuse->blow(fuse);
}

void persistent_fuse_init(struct persistent_fuse *fuse, void (*blow)(struct persistent_fuse *fuse))
{
	fuse->blow = blow;
	fuse->kick = IRQ_WORK_INIT_HARD(kick);
	hrtimer_setup(&fuse->timer, expire, CLOCK_BOOTTIME, HRTIMER_MODE_ABS_HARD);
}

/* In any context, with preemption off. Returns false if it is lit already. */
bool persistent_fuse_light(struct persistent_fuse *fuse, unsigned int source, u64 time)
{
	/* A storm of triggers only reads the word. */
	if (atomic_read(&fuse->lit) || atomic_cmpxchg(&fuse->lit, 0, 1))
		return false;
	fuse->cause = (struct persistent_cause) {
		.time = time,
		.cpu = smp_processor_id(),
		.source = source,
	};
	irq_work_queue(&fuse->kick);
	return true;
}

/* No trigger may be running. On return, neither is @blow. */
void persistent_fuse_cancel(struct persistent_fuse *fuse)
{
	irq_work_sync(&fuse->kick);
	hrtimer_cancel(&fuse->timer);
	persistent_fuse_reset(fuse);
}
