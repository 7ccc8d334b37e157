// SPDX-License-Identifier: GPL-2.0
/*
 * Building an event, operating it and taking it apart. Who may reach it, and
 * for how long, is the registry's business.
 */
#include <linux/slab.h>

#include "core/event.h"
#include "core/hotplug.h"
#include "crash/crash.h"
#include "lib/error.h"
#include "ring/ring.h"

/* @name has been checked. Next comes persistent_event_add(). */
struct persistent_event *persistent_event_alloc(const char *name, enum persistent_origin origin,
						const struct persistent_producer *producer,
						void *private)
{
	struct persistent_event *event = kzalloc(sizeof(*event), GFP_KERNEL);

	if (!event)
		return NULL;

	strscpy(event->name, name, sizeof(event->name));
	event->origin = origin;
	event->producer = producer;
	event->private = private;
	event->created = ktime_get_boottime_ns();
	event->slept = persistent_time_slept();
	persistent_creator_init(&event->creator);
	INIT_LIST_HEAD(&event->children);
	INIT_LIST_HEAD(&event->sibling);
	INIT_LIST_HEAD(&event->holds);
	INIT_LIST_HEAD(&event->changing);
	mutex_init(&event->lock);
	raw_spin_lock_init(&event->count_lock);
	persistent_notify_init(&event->notify);
	persistent_freeze_init(&event->freeze);
	persistent_logbook_init(&event->logbook);
	return event;
}

void persistent_event_free(struct persistent_event *event)
{
	put_pid(event->creator.user.pid);
	kfree(event);
}

/* Start the producer. persistent_event_teardown() undoes this, even if it fails. */
int persistent_event_setup(struct persistent_event *event, struct persistent_refusal *why)
{
	int err;

	/* Watch first, so that a CPU that comes up meanwhile is not missed. A snapshot is over. */
	err = event->parent ? 0 : persistent_hotplug_add(event);
	if (err)
		return persistent_refuse(why, err, event->name, "cannot watch CPU hotplug");

	mutex_lock(&event->lock);
	err = event->producer->setup(event, why) ?: persistent_logbook_begin(event, why);
	/* A hotplug callback may be waiting for the lock. Leave it nothing to do. */
	if (err)
		cpumask_clear(&event->cpus);
	mutex_unlock(&event->lock);
	return err;
}

/* The files are gone, and no lock is held. Each step copes with one that was never taken. */
void persistent_event_teardown(struct persistent_event *event)
{
	unsigned int i;

	persistent_hotplug_remove(event);
	persistent_logbook_free(&event->logbook);
	/* The timer looks at what the producer holds; the writers queue the wakeup. */
	persistent_notify_stop(&event->notify);
	event->producer->destroy(event);
	persistent_notify_sync(&event->notify);
	persistent_freeze_sync(&event->freeze);

	for (i = 0; i < event->nr_rings; i++) {
		struct persistent_ring *ring = rcu_dereference_protected(event->rings[i], true);

		if (ring)
			ring->ops->free(ring);
	}
	kvfree(event->rings);
	if (event->logbook.survives)
		persistent_crash_put_slot();
}

/* A snapshot is not to be started. */
void persistent_event_set_enabled(struct persistent_event *event, bool enabled)
{
	mutex_lock(&event->lock);
	persistent_freeze_settle(event);
	if (enabled) {
		persistent_freeze_rearm(event);
		/* Whatever lost a CPU, such as a full budget, may have passed. */
		persistent_hotplug_resume(event, &event->lost_cpus);
	} else if (event->producer->is_enabled(event)) {
		persistent_pause_begin(&event->pauses, event->clock(), PERSISTENT_PAUSE_STOPPED);
	}
	event->producer->set_enabled(event, enabled);
	if (enabled)
		persistent_pause_end(&event->pauses, event->clock());
	persistent_logbook_note_state(event);
	mutex_unlock(&event->lock);
}

bool persistent_event_is_enabled(struct persistent_event *event)
{
	bool enabled;

	mutex_lock(&event->lock);
	persistent_freeze_settle(event);
	enabled = event->producer->is_enabled(event);
	mutex_unlock(&event->lock);
	return enabled;
}

/* Nor cleared. */
void persistent_event_clear(struct persistent_event *event)
{
	mutex_lock(&event->lock);
	persistent_freeze_settle(event);
	event->producer->clear(event);
	event->pauses.nr = 0;
	persistent_logbook_note_state(event);
	mutex_unlock(&event->lock);
	persistent_notify_now(&event->notify);
}

int persistent_event_change(struct persistent_event *event, const char *text, bool only_try,
			    struct persistent_refusal *why)
{
	if (event->parent)
		return persistent_event_check_rings(event, "be changed", why);
	if (!event->producer->change)
		return persistent_refuse(why, -EOPNOTSUPP, event->name,
					 "an adopted event cannot be changed; release it, and make it anew");
	return event->producer->change(event, text, only_try, why);
}

/* @text needs no terminator. A newline at its end, as echo adds, is no part of it. */
int persistent_event_mark(struct persistent_event *event, const char *text, size_t length,
			  struct persistent_refusal *why)
{
	int err;

	if (event->parent)
		return persistent_event_check_rings(event, "take a mark", why);
	if (!event->producer->mark)
		return persistent_refuse(why, -EOPNOTSUPP, event->name,
					 "an adopted event takes no mark, since only perf writes to its rings");
	length -= length && text[length - 1] == '\n';
	if (length > PERSISTENT_MARK_MAX)
		return persistent_refuse(why, -E2BIG, event->name,
					 "a mark is at most %d bytes long",
					 PERSISTENT_MARK_MAX);
	if (!length || memchr(text, '\0', length))
		return persistent_refuse(why, -EINVAL, event->name,
					 "the mark %s", length ? "holds a NUL byte" : "is empty");

	mutex_lock(&event->lock);
	err = event->producer->mark(event, text, length, why);
	mutex_unlock(&event->lock);
	return err;
}

/* Refuse to do @verb unless the event writes to rings of our own. */
int persistent_event_check_rings(const struct persistent_event *event, const char *verb,
				 struct persistent_refusal *why)
{
	const char *kind;

	if (event->parent)
		kind = "a snapshot";
	else if (event->origin == PERSISTENT_ORIGIN_PROCESS)
		kind = "an adopted event";
	else if (event->mode == PERSISTENT_MODE_COUNT)
		kind = "an event that only counts";
	else
		return 0;
	return persistent_refuse(why, -EOPNOTSUPP, event->name, "%s cannot %s", kind, verb);
}

/* One that is frozen already keeps its cause. */
int persistent_event_freeze(struct persistent_event *event, struct persistent_refusal *why)
{
	int err = event->parent ? 0 : persistent_event_check_rings(event, "freeze", why);

	if (err)
		return err;
	mutex_lock(&event->lock);
	persistent_freeze_by_hand(event);
	mutex_unlock(&event->lock);
	return 0;
}

/* The count since the last clear. @zero, if not NULL, gets the count before it. */
u64 persistent_event_count(struct persistent_event *event, u64 *zero)
{
	u64 since = persistent_gauge_now();
	struct persistent_count total = {};
	unsigned int i;

	mutex_lock(&event->lock);
	for (i = 0; i < event->nr_sources; i++)
		event->producer->count(event, i, -1, since, &total);
	if (zero)
		*zero = event->count_zero;
	mutex_unlock(&event->lock);
	return total.value;
}
