// SPDX-License-Identifier: GPL-2.0
/*
 * Freezing on a trigger.
 *
 * The trigger may fire in any context, where counters cannot be stopped. So
 * it sets one word that shuts all the rings at once, and leaves the rest to a
 * work. Whoever looks at the event's state first does that work's job itself,
 * so the state in between is never seen.
 */
#include <linux/rcupdate.h>

#include "core/event.h"
#include "lib/isolation.h"
#include "lib/work.h"

/* In @fired, this admits no source. */
#define SHUT_TO_ALL	INT_MAX

void persistent_freeze_fire(struct persistent_freeze *freeze, unsigned int source, u64 time)
{
	if (freeze->fuse.delay) {
		persistent_fuse_light(&freeze->fuse, source, time);
		return;
	}
	freeze->firing = (struct persistent_cause) {
		.time = time,
		.cpu = smp_processor_id(),
		.source = source,
	};
	freeze->shut = time;
	irq_work_queue(&freeze->kick);
}

/* With preemption off, as in a trigger's handler. */
static void shut_all(struct persistent_freeze *freeze, const struct persistent_cause *cause)
{
	u64 now = ktime_get_boot_fast_ns();

	if (atomic_cmpxchg(&freeze->fired, 0, SHUT_TO_ALL))
		return;
	freeze->firing = *cause;
	freeze->shut = now;
}

static void blow(struct persistent_fuse *fuse)
{
	struct persistent_freeze *freeze = container_of(fuse, typeof(*freeze), fuse);

	shut_all(freeze, &fuse->cause);
	queue_work(persistent_wq, &freeze->work);
}

/* At once, whatever the delay. */
void persistent_freeze_by_hand(struct persistent_event *event)
{
	struct persistent_cause cause = { .time = event->clock(), .source = PERSISTENT_BY_HAND };

	cause.cpu = get_cpu();
	shut_all(&event->freeze, &cause);
	put_cpu();
	persistent_freeze_settle(event);
}

/* For a snapshot, which is announced once it has files. */
void persistent_freeze_from_birth(struct persistent_freeze *freeze,
				  const struct persistent_cause *cause)
{
	atomic_set(&freeze->fired, SHUT_TO_ALL);
	freeze->has_trigger = true;
	freeze->frozen = true;
	freeze->count = 1;
	freeze->cause = *cause;
}

/* If a trigger has fired, finish freezing. */
void persistent_freeze_settle(struct persistent_event *event)
{
	struct persistent_freeze *freeze = &event->freeze;

	lockdep_assert_held(&event->lock);
	if (freeze->off || !atomic_read(&freeze->fired))
		return;

	if (!freeze->frozen) {
		event->producer->set_enabled(event, false);
		/* The trigger's handler runs with preemption off, and may not be done. */
		persistent_wait_for_handlers();
		persistent_fuse_cancel(&freeze->fuse);
		persistent_pause_begin(&event->pauses, freeze->shut, PERSISTENT_PAUSE_FROZEN);
		WRITE_ONCE(freeze->cause.source, freeze->firing.source);
		freeze->cause.cpu = freeze->firing.cpu;
		freeze->cause.time = freeze->firing.time;
		WRITE_ONCE(freeze->count, freeze->count + 1);
		/* Pairs with persistent_freeze_peek(). */
		smp_store_release(&freeze->frozen, true);
		freeze->announced = false;
		persistent_logbook_note_state(event);
	}
	if (persistent_event_has_files(event) && !freeze->announced) {
		freeze->announced = true;
		event->files_ops->announce(event, true);
	}
}

/* The caller starts the counters next. */
void persistent_freeze_rearm(struct persistent_event *event)
{
	struct persistent_freeze *freeze = &event->freeze;

	persistent_freeze_settle(event);
	if (!freeze->frozen)
		return;
	WRITE_ONCE(freeze->frozen, false);
	atomic_set(&freeze->fired, 0);
	if (persistent_event_has_files(event))
		event->files_ops->announce(event, false);
}

/* If it is frozen, tell by which source and how often. Takes no lock, so @announce may call it. */
bool persistent_freeze_peek(const struct persistent_freeze *freeze, unsigned int *source,
			    unsigned long *count)
{
	/* Pairs with persistent_freeze_settle(). */
	if (!smp_load_acquire(&freeze->frozen))
		return false;
	*source = READ_ONCE(freeze->cause.source);
	*count = READ_ONCE(freeze->count);
	return true;
}

static void settle_work(struct work_struct *work)
{
	struct persistent_event *event = container_of(work, typeof(*event), freeze.work);

	mutex_lock(&event->lock);
	persistent_freeze_settle(event);
	mutex_unlock(&event->lock);
}

static void kick(struct irq_work *irq_work)
{
	struct persistent_freeze *freeze = container_of(irq_work, typeof(*freeze), kick);

	queue_work(persistent_wq, &freeze->work);
}

/* By a work, because the caller holds the registry's lock. */
void persistent_freeze_published(struct persistent_event *event)
{
	if (READ_ONCE(event->freeze.has_trigger))
		queue_work(persistent_wq, &event->freeze.work);
}

void persistent_freeze_init(struct persistent_freeze *freeze)
{
	/* Hard, or on PREEMPT_RT a real-time task could hold it up for ever. */
	freeze->kick = IRQ_WORK_INIT_HARD(kick);
	persistent_fuse_init(&freeze->fuse, blow);
	INIT_WORK(&freeze->work, settle_work);
}

/* From here on, the work touches neither the files nor the producer. */
void persistent_freeze_stop(struct persistent_event *event)
{
	mutex_lock(&event->lock);
	event->freeze.off = true;
	mutex_unlock(&event->lock);
}

/* No handler may be running. */
void persistent_freeze_sync(struct persistent_freeze *freeze)
{
	persistent_fuse_cancel(&freeze->fuse);
	irq_work_sync(&freeze->kick);
	cancel_work_sync(&freeze->work);
}
