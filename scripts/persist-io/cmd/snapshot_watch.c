// SPDX-License-Identifier: GPL-2.0
/* The snapshots for persist-ctl wait. It goes by their numbers, so it can tell what it has missed. */
#include <stdlib.h>

#include "base/clock.h"
#include "cmd/freeze_dump.h"
#include "cmd/snapshot_watch.h"
#include "create/family.h"
#include "module/instance.h"

/* The numbers that have been used up to @latest, of which there are @count. They go round. */
struct numbers {
	u32 latest;
	u32 count;
};

u64 boot_real(void)
{
	return clock_now(CLOCK_REALTIME) - clock_now(CLOCK_BOOTTIME);
}

static void tell(struct buf *line, bool as_note)
{
	if (as_note) {
		note("%s", buf_string(line));
	} else {
		buf_char(line, '\n');
		buf_print(line);
	}
	buf_free(line);
}

void announce(const char *name, const char *parent, const struct freeze *freeze, bool as_note)
{
	struct buf line = {};

	if (parent)
		buf_printf(&line, "%s is a snapshot of %s, triggered ", name, parent);
	else
		buf_printf(&line, "%s froze ", name);
	freeze_describe(&line, freeze, boot_real());
	tell(&line, as_note);
}

/* 0 if there has been none, or the module has no snapshots. */
static u32 read_latest(const struct snapshot_watch *watch)
{
	char *name = sysfs_line(watch->sysfs, "latest_snapshot");
	const u32 number = name ? snapshot_number(name, watch->event) : 0;

	free(name);
	return number;
}

static u32 distance(u32 from, u32 to)
{
	return (to + SNAPSHOT_LAST - from % SNAPSHOT_LAST) % SNAPSHOT_LAST;
}

static struct snapshots find_among(const struct snapshot_watch *watch, struct numbers numbers)
{
	struct dirent **entries;
	const int count = instances_scan(&entries);
	struct snapshots found = snapshots_find(watch->event, entries, count);
	size_t kept = 0;

	instances_scan_free(entries, count);
	for (size_t i = 0; i < found.count; i++)
		if (distance(found.each[i].number, numbers.latest) < numbers.count)
			found.each[kept++] = found.each[i];
	found.count = kept;
	return found;
}

static bool is_found(const struct snapshots *found, u32 number)
{
	for (size_t i = 0; i < found->count; i++)
		if (found->each[i].number == number)
			return true;
	return false;
}

/* Returns whether there were any. A number was skipped if another event has that name. */
static bool tell_of_gone(const struct snapshot_watch *watch, struct numbers numbers,
			 const struct snapshots *found, bool as_note)
{
	struct buf line = {};
	u32 gone = 0;

	for (u32 back = 0; back < numbers.count; back++) {
		const u32 number = (numbers.latest - 1 + SNAPSHOT_LAST - back) % SNAPSHOT_LAST + 1;
		char *name = xasprintf("%s" SNAPSHOT_INFIX "%u", watch->event, number);

		if (!is_found(found, number) && !event_exists(name) && !gone++)
			buf_str(&line, name);
		free(name);
	}
	if (!gone)
		return false;
	if (gone > 1)
		buf_printf(&line, " and %u earlier snapshot%s", gone - 1, plural(gone - 1));
	buf_printf(&line, " came and went%s", watch->dumps ? ", unsaved by this wait" : "");
	tell(&line, as_note);
	return true;
}

static bool give(const struct snapshot_watch *watch, const struct snapshot *snapshot)
{
	const struct frozen_event event = { snapshot->name, snapshot->created, &snapshot->cause };

	announce(snapshot->name, watch->event, &snapshot->cause, watch->dumps);
	if (!watch->dumps || freeze_dump(&event, boot_real(), watch->dumps))
		return true;
	note("'%s' has gone before it could be saved", snapshot->name);
	return false;
}

static bool is_wanted(const struct snapshot_watch *watch, const struct snapshot *snapshot, u64 since)
{
	char *saved;
	bool is_new;

	if (!watch->dumps)
		return snapshot->created >= since;
	saved = dump_folder_find(watch->dumps, snapshot->name, snapshot->cause.time);
	is_new = !saved;
	free(saved);
	return is_new;
}

static void move_on(struct snapshot_watch *watch, struct snapshots *found, u32 latest)
{
	free(found->each);
	watch->seen = latest;
	if (watch->dumps)
		dump_folder_remember(watch->dumps, watch->event, watch->created, latest);
}

bool snapshot_watch_begin(struct snapshot_watch *watch, u64 since)
{
	/* Not the whole round, which would take in one that is being made. */
	struct numbers numbers = { read_latest(watch), SNAPSHOT_LAST / 2 };
	struct snapshots found;
	bool gave = false;

	if (watch->dumps && numbers.latest)
		watch->seen = dump_folder_recall(watch->dumps, watch->event, watch->created);
	if (numbers.latest == watch->seen)
		return false;
	if (watch->seen)
		numbers.count = distance(watch->seen, numbers.latest);
	found = find_among(watch, numbers);
	if (watch->seen)
		tell_of_gone(watch, numbers, &found, true);
	for (size_t i = 0; i < found.count; i++)
		if (is_wanted(watch, &found.each[i], since))
			gave |= give(watch, &found.each[i]);
	move_on(watch, &found, numbers.latest);
	return gave;
}

bool snapshot_watch_check(struct snapshot_watch *watch)
{
	const u32 latest = read_latest(watch);
	const struct numbers numbers = { latest, distance(watch->seen, latest) };
	struct snapshots found;
	bool gave = false;

	if (!latest || latest == watch->seen)
		return false;
	found = find_among(watch, numbers);
	/* One that has gone is still news, but no dump. */
	if (tell_of_gone(watch, numbers, &found, watch->dumps || found.count))
		gave = !watch->dumps;
	for (size_t i = 0; i < found.count; i++) {
		gave |= give(watch, &found.each[i]);
		watch->was_triggered |= !freeze_is_by_hand(&found.each[i].cause);
	}
	move_on(watch, &found, latest);
	return gave;
}
