/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_CORE_NOTIFY_H
#define _PERSISTENT_CORE_NOTIFY_H

#include <linux/irq_work.h>
#include <linux/spinlock.h>
#include <linux/timer.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

enum persistent_notify_state {
	PERSISTENT_NOTIFY_IDLE,		/* nobody waits */
	PERSISTENT_NOTIFY_TIMING,	/* the timer, or a filling ring, will wake them */
	PERSISTENT_NOTIFY_DOZING,	/* all is quiet; the next record starts the timer */
};

/**
 * struct persistent_notify - wakes an event's readers
 * @readers: those that wait
 * @ticks: how often they have been woken
 * @wakeup: queued by a writer that passes its ring's wake_at
 * @relay: does the job of @wakeup where @lock sleeps
 * @timer: paces the wakeups
 * @polled: the writers are perf's, which do not queue @wakeup
 * @lock: guards the rest, and writes to @ticks
 * @state: what will happen next
 * @progress: a sum over the rings at the last tick, which any record changes
 * @filling: at the last look, a ring had filled enough for an early tick
 * @due: if @polled, the jiffy before which nothing else causes a tick
 */
struct persistent_notify {
	wait_queue_head_t readers;
	unsigned long ticks;
	struct irq_work wakeup;
	struct work_struct relay;
	struct timer_list timer;
	bool polled;
	spinlock_t lock; /* taken in irq_work and timer context */
	enum persistent_notify_state state;
	u64 progress;
	bool filling;
	unsigned long due;
};

void persistent_notify_init(struct persistent_notify *notify);
void persistent_notify_arm(struct persistent_notify *notify);
void persistent_notify_now(struct persistent_notify *notify);
void persistent_notify_stop(struct persistent_notify *notify);
void persistent_notify_sync(struct persistent_notify *notify);

#endif /* _PERSISTENT_CORE_NOTIFY_H */
