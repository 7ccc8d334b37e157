// SPDX-License-Identifier: GPL-2.0
/*
 * What is kept of the machine for after a crash: its symbols, messages and cgroups.
 *
 * That takes a few megabytes and a tenth of a second, so only a machine that has a use
 * for it pays. It is in the slot while any event is. Otherwise it is in ordinary memory
 * if there is room for a kdump kernel, and nowhere if there is not.
 */
#include <linux/ioport.h>
#include <linux/mutex.h>
#include <linux/suspend.h>

#include "book/region.h"
#include "book/slot.h"
#include "crash/cgroup_names.h"
#include "crash/crash.h"
#include "crash/label.h"
#include "crash/messages.h"
#include "crash/symbols.h"
#include "lib/error.h"
#include "lib/work.h"

/* Debian's 7.3, with Rust's long names, has 2M of them before any module's. */
#define SYMBOLS_SHARE		3
#define MAX_SYMBOLS		SZ_4M

/* Guards the rest, and the starts and stops of the other files here. Inside an event's lock. */
static DEFINE_MUTEX(crash_lock);
static unsigned int nr_survivors;
static bool is_keeping;
static bool is_hibernating;
static bool expects_vmcore;

static size_t symbols_in_slot(void)
{
	return min_t(size_t, persistent_region.size / 2 / SYMBOLS_SHARE, MAX_SYMBOLS);
}

static void stop_keeping(void)
{
	persistent_symbols_stop();
	persistent_cgroup_names_stop();
	persistent_messages_stop();
	is_keeping = false;
}

static int start_keeping(bool survives)
{
	int err = persistent_messages_start(survives) ?: persistent_cgroup_names_start(survives) ?:
		  persistent_symbols_start(survives, survives ? symbols_in_slot() : MAX_SYMBOLS);

	is_keeping = true;
	if (err)
		stop_keeping();
	return err;
}

static void keep_for_vmcore(struct work_struct *work)
{
	mutex_lock(&crash_lock);
	if (!is_keeping && start_keeping(false))
		pr_notice("out of memory, so events in a vmcore will have no kernel symbols\n");
	mutex_unlock(&crash_lock);
}

/* A work, so that it holds up neither a boot nor a release. */
static DECLARE_WORK(vmcore_work, keep_for_vmcore);

bool persistent_crash_expects_vmcore(void)
{
	return expects_vmcore;
}

/* Until the slot is taken, the machine's books count as the most that they can be. */
static u64 room_for_events(void)
{
	u64 books = symbols_in_slot() + PERSISTENT_MESSAGES_SIZE + PERSISTENT_CGROUP_NAMES_SIZE;
	u64 room = persistent_slot_room();

	lockdep_assert_held(&crash_lock);
	return nr_survivors ? room : room - min(room, books);
}

/* The reserved bytes that are sure to be free for events. */
u64 persistent_crash_room(void)
{
	u64 room;

	mutex_lock(&crash_lock);
	room = room_for_events();
	mutex_unlock(&crash_lock);
	return room;
}

static void leave_slot(void)
{
	stop_keeping();
	persistent_label_leave_slot();
	if (expects_vmcore)
		queue_work(persistent_wq, &vmcore_work);
}

static int take_slot(void)
{
	int err = persistent_label_take_slot();

	if (err)
		return err;
	stop_keeping();
	err = start_keeping(true);
	if (err)
		leave_slot();
	return err;
}

/**
 * persistent_crash_get_slot() - let one more event allocate reserved memory
 * @needed: about how much. Taking a slot may cost an older boot its records, so
 *	an event that would not fit is refused first.
 * @word: what to blame for that
 * @why: the refusal
 *
 * Return: 0, after which persistent_crash_put_slot() must follow; or an errno.
 */
int persistent_crash_get_slot(u64 needed, const char *word, struct persistent_refusal *why)
{
	int err = 0;

	if (!persistent_region.base)
		return persistent_refuse(why, -ENXIO, "survive",
					 "%.150s; run 'persist-ctl reserve 32M'",
					 persistent_region.why.cause);
	mutex_lock(&crash_lock);
	if (is_hibernating)
		err = persistent_refuse(why, -EBUSY, "survive", "the machine is hibernating");
	else if (needed > room_for_events())
		err = persistent_slot_refuse(needed, room_for_events(), word, why);
	else if (!nr_survivors && take_slot())
		err = persistent_refuse_nomem(why, word);
	if (!err)
		persistent_label_set_events(++nr_survivors);
	mutex_unlock(&crash_lock);
	return err;
}

/* The event has freed all that it had there. */
void persistent_crash_put_slot(void)
{
	mutex_lock(&crash_lock);
	persistent_label_set_events(--nr_survivors);
	if (!nr_survivors)
		leave_slot();
	mutex_unlock(&crash_lock);
}

/* The image leaves reserved memory out, so we would wake to rings with anything in them. */
static int on_sleep(struct notifier_block *block, unsigned long action, void *unused)
{
	bool refuses;

	if (action != PM_HIBERNATION_PREPARE && action != PM_POST_HIBERNATION)
		return NOTIFY_DONE;
	mutex_lock(&crash_lock);
	refuses = action == PM_HIBERNATION_PREPARE && nr_survivors;
	is_hibernating = action == PM_HIBERNATION_PREPARE && !refuses;
	mutex_unlock(&crash_lock);
	if (!refuses)
		return NOTIFY_DONE;
	pr_err("cannot hibernate, since events have their rings in reserved memory; release those with 'survive'\n");
	return notifier_from_errno(-EBUSY);
}

static struct notifier_block sleep_block = { .notifier_call = on_sleep };

static int __init is_there(struct resource *resource, void *unused)
{
	return 1;
}

int __init persistent_crash_init(void)
{
	int err;

	persistent_sheets_init();
	persistent_symbols_init();
	err = persistent_label_init();
	if (err)
		return err;
	register_pm_notifier(&sleep_block);
	persistent_region_init();
	persistent_slots_init();

	expects_vmcore = walk_iomem_res_desc(IORES_DESC_CRASH_KERNEL, IORESOURCE_MEM, 0, -1, NULL,
					     is_there) > 0;
	if (expects_vmcore)
		queue_work(persistent_wq, &vmcore_work);
	return 0;
}

/* No event is left. */
void persistent_crash_exit(void)
{
	cancel_work_sync(&vmcore_work);
	stop_keeping();
	unregister_pm_notifier(&sleep_block);
	persistent_label_exit();
	persistent_region_exit();
}
