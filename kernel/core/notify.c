// SPDX-License-Identifier: GPL-2.0
/*
 * Waking readers.
 *
 * A reader causes records: it is scheduled, and it makes system calls. If each
 * record woke it, it would never rest. So readers are let in once a "tick",
 * which comes from a timer, or sooner if a ring is filling. A writer's whole
 * share in this is one comparison with its ring's wake_at, however many
 * readers there are.
 *
 * perf's writers know nothing of us, and polling its descriptors would take the
 * wakeups from their opener. Those rings are looked at by the timer.
 */
#include "core/event.h"
#include "core/notify.h"
#include "lib/isolation.h"
#include "lib/work.h"
#include "ring/ring.h"

#define TICK_MS		40
#define POLL_MS		8
/* More than a reader's own round of work is likely to write. */
#define FILLING_MIN	SZ_8K

static struct persistent_event *event_of(struct persistent_notify *notify)
{
	return container_of(notify, struct persistent_event, notify);
}

static u64 filling_at(const struct persistent_ring *ring)
{
	return ring->tick_head + max_t(u64, ring->size / 4, FILLING_MIN);
}

/* Tell the writers when to call on us. Returns the rings' progress. */
static u64 set_state(struct persistent_notify *notify, enum persistent_notify_state state)
{
	const struct persistent_event *event = event_of(notify);
	u64 progress = 0;
	unsigned int i;

	lockdep_assert_held(&notify->lock);
	notify->state = state;
	notify->filling = false;
	rcu_read_lock();
	for (i = 0; i < event->nr_rings; i++) {
		struct persistent_ring *ring = persistent_event_ring(event, i);
		u64 head, dropped;

		if (!ring)
			continue;
		head = ring->ops->progress(ring, &dropped);
		progress += head + dropped;
		notify->filling |= head >= filling_at(ring);

		if (state == PERSISTENT_NOTIFY_IDLE) {
			ring->tick_head = head;
			WRITE_ONCE(ring->wake_at, U64_MAX);
		} else {
			WRITE_ONCE(ring->wake_at,
				   state == PERSISTENT_NOTIFY_TIMING ? filling_at(ring) : 0);
		}
	}
	rcu_read_unlock();
	return progress;
}

static void start_timer(struct persistent_notify *notify)
{
	mod_timer(&notify->timer, jiffies + msecs_to_jiffies(notify->polled ? POLL_MS : TICK_MS));
}

static void tick(struct persistent_notify *notify)
{
	notify->progress = set_state(notify, PERSISTENT_NOTIFY_IDLE);
	/* Whoever sees the tick also sees the heads that it stands for. */
	smp_store_release(&notify->ticks, notify->ticks + 1);
	wake_up_interruptible_all(&notify->readers);
}

static void poll_rings(struct persistent_notify *notify)
{
	bool news = set_state(notify, PERSISTENT_NOTIFY_TIMING) != notify->progress;

	/* With nobody waiting a tick ends the polling, and a latecomer arms it anew. */
	if (notify->filling || (news && time_after_eq(jiffies, notify->due)) ||
	    !wq_has_sleeper(&notify->readers))
		tick(notify);
	else
		start_timer(notify);
}

static void on_timer(struct timer_list *timer)
{
	struct persistent_notify *notify = container_of(timer, typeof(*notify), timer);
	enum persistent_notify_state was;
	unsigned long flags;

	spin_lock_irqsave(&notify->lock, flags);
	was = notify->state;
	if (was == PERSISTENT_NOTIFY_IDLE)
		goto out;

	if (notify->polled) {
		poll_rings(notify);
	} else if (set_state(notify, PERSISTENT_NOTIFY_DOZING) != notify->progress) {
		tick(notify);
	} else if (was == PERSISTENT_NOTIFY_TIMING) {
		/*
		 * A writer has no barrier between its head and wake_at, so we
		 * may have missed each other. One more look settles that.
		 */
		start_timer(notify);
	}
out:
	spin_unlock_irqrestore(&notify->lock, flags);
}

static void heed_writer(struct persistent_notify *notify)
{
	unsigned long flags;

	spin_lock_irqsave(&notify->lock, flags);
	if (notify->state == PERSISTENT_NOTIFY_DOZING) {
		set_state(notify, PERSISTENT_NOTIFY_TIMING);
		start_timer(notify);
	} else if (notify->state == PERSISTENT_NOTIFY_TIMING) {
		tick(notify);
	}
	spin_unlock_irqrestore(&notify->lock, flags);
}

static void on_relay(struct work_struct *work)
{
	heed_writer(container_of(work, struct persistent_notify, relay));
}

static void on_wakeup(struct irq_work *work)
{
	struct persistent_notify *notify = container_of(work, typeof(*notify), wakeup);

	/*
	 * Not by way of this CPU's irq_work thread, which a real-time writer could starve.
	 * And a timer fires where it was set.
	 */
	if (ON_PREEMPT_RT || persistent_is_on_isolated_cpu())
		queue_work(persistent_wq, &notify->relay);
	else
		heed_writer(notify);
}

/* A reader is on @readers, or will be. Make sure of a tick once there is news. */
void persistent_notify_arm(struct persistent_notify *notify)
{
	spin_lock_irq(&notify->lock);
	if (notify->state == PERSISTENT_NOTIFY_IDLE) {
		notify->due = jiffies + msecs_to_jiffies(TICK_MS);
		set_state(notify, PERSISTENT_NOTIFY_TIMING);
		start_timer(notify);
	}
	spin_unlock_irq(&notify->lock);
}

/* There is news other than records. */
void persistent_notify_now(struct persistent_notify *notify)
{
	spin_lock_irq(&notify->lock);
	tick(notify);
	spin_unlock_irq(&notify->lock);
}

void persistent_notify_init(struct persistent_notify *notify)
{
	init_waitqueue_head(&notify->readers);
	/* Elsewhere it runs at once anyway, and lockdep would bar a hard one from @lock. */
	notify->wakeup = ON_PREEMPT_RT ? IRQ_WORK_INIT_HARD(on_wakeup) : IRQ_WORK_INIT(on_wakeup);
	INIT_WORK(&notify->relay, on_relay);
	timer_setup(&notify->timer, on_timer, 0);
	spin_lock_init(&notify->lock);
}

/* The readers are gone. From here on the wakeup does nothing, but may still be queued. */
void persistent_notify_stop(struct persistent_notify *notify)
{
	spin_lock_irq(&notify->lock);
	notify->state = PERSISTENT_NOTIFY_IDLE;
	spin_unlock_irq(&notify->lock);
	timer_delete_sync(&notify->timer);
}

/* The writers are gone too. */
void persistent_notify_sync(struct persistent_notify *notify)
{
	irq_work_sync(&notify->wakeup);
	cancel_work_sync(&notify->relay);
}
