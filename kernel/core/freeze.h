/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_CORE_FREEZE_H
#define _PERSISTENT_CORE_FREEZE_H

#include <linux/atomic.h>
#include <linux/irq_work.h>
#include <linux/workqueue.h>

#include "core/fuse.h"

struct persistent_event;

/**
 * struct persistent_freeze - stops an event when a trigger fires
 * @fired: 0 while armed, and then the trigger's index plus 1. Writers obey it.
 *	No source has the value that a fuse or a user sets.
 * @firing: written by the handler that set @fired
 * @shut: likewise: when it did so
 * @fuse: stands between a trigger and @fired, if it has a delay
 * @kick: gets from that handler to @work
 * @work: stops the counters, and tells user space
 * @has_trigger: the event has one, or once had
 * @frozen: the counters have been stopped for @fired
 * @announced: user space has been told of that
 * @off: the event is being destroyed
 * @count: how often it has frozen
 * @cause: of the latest time
 *
 * The fields from @has_trigger on change under the event's lock.
 */
struct persistent_freeze {
	atomic_t fired;
	struct persistent_cause firing;
	u64 shut;
	struct persistent_fuse fuse;
	struct irq_work kick;
	struct work_struct work;
	bool has_trigger;
	bool frozen;
	bool announced;
	bool off;
	unsigned long count;
	struct persistent_cause cause;
};

/* In a trigger's handler. One that gets true writes its record, then calls the next. */
static inline bool persistent_freeze_claim(struct persistent_freeze *freeze, unsigned int source)
{
	if (freeze->fuse.delay)
		return !atomic_read(&freeze->fired);
	return !atomic_cmpxchg(&freeze->fired, 0, source + 1);
}

void persistent_freeze_fire(struct persistent_freeze *freeze, unsigned int source, u64 time);

void persistent_freeze_init(struct persistent_freeze *freeze);
void persistent_freeze_from_birth(struct persistent_freeze *freeze,
				  const struct persistent_cause *cause);
void persistent_freeze_by_hand(struct persistent_event *event);
void persistent_freeze_settle(struct persistent_event *event);
void persistent_freeze_rearm(struct persistent_event *event);
void persistent_freeze_published(struct persistent_event *event);
bool persistent_freeze_peek(const struct persistent_freeze *freeze, unsigned int *source,
			    unsigned long *count);
void persistent_freeze_stop(struct persistent_event *event);
void persistent_freeze_sync(struct persistent_freeze *freeze);

#endif /* _PERSISTENT_CORE_FREEZE_H */
