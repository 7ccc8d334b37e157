/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CMD_SNAPSHOT_WATCH_H
#define PERSIST_IO_CMD_SNAPSHOT_WATCH_H

#include "cmd/dump_folder.h"
#include "module/freeze.h"

/* Gives each snapshot of an event once: tells of it, and saves it if there is a folder. */
struct snapshot_watch {
	const char *event;
	int sysfs;		/* the event's folder */
	u64 created;		/* the event */
	const struct dump_folder *dumps;	/* or NULL */

	u32 seen;		/* the number of the last that was dealt with, or 0 */
	bool was_triggered;	/* one that was given after the beginning was not taken by hand */
};

/*
 * These return whether they gave any. The first gives those that exist: with a folder, if they
 * were never saved there; without, if they were taken at the time @since or later.
 */
bool snapshot_watch_begin(struct snapshot_watch *watch, u64 since);
bool snapshot_watch_check(struct snapshot_watch *watch);

/* The line of wait; @parent is NULL for a freeze. It is only a note when a dump's path follows. */
void announce(const char *name, const char *parent, const struct freeze *freeze, bool as_note);

/* The wall-clock time at which CLOCK_BOOTTIME was 0. */
u64 boot_real(void);

#endif
