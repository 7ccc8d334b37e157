// SPDX-License-Identifier: GPL-2.0
/*
 * From a trigger, or a user's request, to a snapshot with a name and a place.
 *
 * One trigger at a time is served, and the others are only counted. In a storm
 * the work also rests between snapshots. It then takes the waiting one late
 * rather than never, since that may be the storm's last.
 */
#include <linux/slab.h>

#include "core/budget.h"
#include "core/registry.h"
#include "lib/error.h"
#include "lib/work.h"
#include "snapshot/copy.h"
#include "snapshot/places.h"
#include "snapshot/take.h"

/* A storm gets a tenth of a CPU, and user space hears of ten snapshots a second at most. */
#define REST_FACTOR	10
#define REST_MIN	(100 * NSEC_PER_MSEC)
/* This many in a row are no storm. */
#define BURST		4

int persistent_snapshots_check_name(const char *name, const char *word,
				    struct persistent_refusal *why)
{
	if (strlen(name) <= PERSISTENT_SNAPSHOT_NAME_MAX)
		return 0;
	return persistent_refuse(why, -EINVAL, word,
				 "the event's name leaves no room for --snapN; it may have %zu characters",
				 PERSISTENT_SNAPSHOT_NAME_MAX);
}

static void set_taking(struct persistent_snapshots *snapshots, bool taking)
{
	mutex_lock(&snapshots->event->lock);
	snapshots->taking = taking;
	persistent_places_tidy(snapshots);
	mutex_unlock(&snapshots->event->lock);
}

static int make_named(struct persistent_snapshots *snapshots, struct persistent_order *order,
		      char name[PERSISTENT_NAME_SIZE], struct persistent_refusal *why)
{
	struct persistent_event *live = snapshots->event;
	unsigned int number = snapshots->number, tries;
	int err = -EEXIST;

	for (tries = 0; err == -EEXIST && tries < PERSISTENT_SNAPSHOT_LAST; tries++) {
		number = number % PERSISTENT_SNAPSHOT_LAST + 1;
		scnprintf(name, PERSISTENT_NAME_SIZE, "%s" PERSISTENT_SNAPSHOT_INFIX "%u",
			  live->name, number);
		err = persistent_copy_make(live, name, order, why);
	}
	if (err)
		return err;
	WRITE_ONCE(snapshots->number, number);
	WRITE_ONCE(snapshots->taken, snapshots->taken + 1);
	if (persistent_event_has_files(live))
		live->files_ops->announce_snapshot(live);
	return 0;
}

static int take(struct persistent_snapshots *snapshots, struct persistent_order *order,
		char name[PERSISTENT_NAME_SIZE], struct persistent_refusal *why)
{
	struct persistent_event *live = snapshots->event;
	int err;

	lockdep_assert_held(&snapshots->lock);
	set_taking(snapshots, true);
	if (persistent_registry_shed(live, snapshots->limit - 1))
		err = make_named(snapshots, order, name, why);
	else
		err = persistent_refuse(why, -EBUSY, live->name,
					"no place for a snapshot: readers hold all %u",
					snapshots->limit);
	set_taking(snapshots, false);
	return err;
}

static void serve_trigger(struct persistent_snapshots *snapshots, u64 now)
{
	struct persistent_order order = { snapshots->fuse.cause, &snapshots->fuse };
	/* Not the time on the clock, which may have passed in waiting for a lock. */
	u64 rest, ran = current->se.sum_exec_runtime;
	struct persistent_refusal why = {};
	char name[PERSISTENT_NAME_SIZE];
	int err = take(snapshots, &order, name, &why);

	if (err)
		atomic64_inc(&snapshots->missed);
	if (err && err != snapshots->last_error)
		persistent_error_log(&why, snapshots->event->name);
	snapshots->last_error = err;
	if (order.fuse)
		persistent_fuse_reset(order.fuse);

	rest = max_t(u64, REST_FACTOR * (current->se.sum_exec_runtime - ran), REST_MIN);
	snapshots->rested = max(snapshots->rested, now - min(now, (BURST - 1) * rest)) + rest;
}

static void run_work(struct work_struct *work)
{
	struct persistent_snapshots *snapshots = container_of(work, typeof(*snapshots), work.work);
	u64 now;

	mutex_lock(&snapshots->lock);
	now = ktime_get_ns();
	if (!snapshots->off && now >= snapshots->rested)
		serve_trigger(snapshots, now);
	else if (!snapshots->off)
		queue_delayed_work(persistent_snapshot_wq, &snapshots->work,
				   nsecs_to_jiffies(snapshots->rested - now) + 1);
	mutex_unlock(&snapshots->lock);
}

static void blow(struct persistent_fuse *fuse)
{
	struct persistent_snapshots *snapshots = container_of(fuse, typeof(*snapshots), fuse);

	queue_delayed_work(persistent_snapshot_wq, &snapshots->work, 0);
}

/* The caller holds @event, and no lock that a snapshot's making or destruction takes. */
int persistent_snapshot_by_hand(struct persistent_event *event, char name[PERSISTENT_NAME_SIZE],
				struct persistent_refusal *why)
{
	struct persistent_order order = {};
	int err = persistent_event_check_rings(event, "have a snapshot taken", why) ?:
		  persistent_snapshots_check_name(event->name, event->name, why);

	if (err)
		return err;
	if (mutex_lock_killable(&event->snapshots->lock))
		return persistent_refuse(why, -EINTR, event->name, "killed while waiting");
	order.cause.time = event->clock();
	order.cause.cpu = raw_smp_processor_id();
	order.cause.source = PERSISTENT_BY_HAND;
	err = take(event->snapshots, &order, name, why);
	mutex_unlock(&event->snapshots->lock);
	return err;
}

/* For an event with compact rings, before it has a trigger. */
int persistent_snapshots_init(struct persistent_event *event, unsigned int limit, u64 after,
			      struct persistent_refusal *why)
{
	struct persistent_snapshots *snapshots;
	int err = persistent_budget_charge(event, sizeof(*snapshots), event->name, why);

	if (err)
		return err;
	snapshots = kzalloc(sizeof(*snapshots), GFP_KERNEL);
	if (!snapshots)
		return persistent_refuse_nomem(why, event->name);
	snapshots->event = event;
	snapshots->limit = limit;
	persistent_fuse_init(&snapshots->fuse, blow);
	snapshots->fuse.delay = after;
	INIT_DELAYED_WORK(&snapshots->work, run_work);
	mutex_init(&snapshots->lock);
	INIT_LIST_HEAD(&snapshots->places);
	event->snapshots = snapshots;
	return 0;
}

/* From here on there is no new snapshot, and the work touches neither files nor rings. */
void persistent_snapshots_stop(struct persistent_event *event)
{
	if (!event->snapshots)
		return;
	mutex_lock(&event->snapshots->lock);
	event->snapshots->off = true;
	mutex_unlock(&event->snapshots->lock);
}

/* The snapshots are gone, and no handler is running. */
void persistent_snapshots_free(struct persistent_event *event)
{
	struct persistent_snapshots *snapshots = event->snapshots;

	if (!snapshots)
		return;
	persistent_fuse_cancel(&snapshots->fuse);
	cancel_delayed_work_sync(&snapshots->work);
	snapshots->reserved = false;
	persistent_places_tidy(snapshots);
	kfree(snapshots);
}
