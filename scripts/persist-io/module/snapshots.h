/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_MODULE_SNAPSHOTS_H
#define PERSIST_IO_MODULE_SNAPSHOTS_H

#include "module/freeze.h"

/* As in the module: the name is NAME--snapN, and N starts again after the last. */
#define SNAPSHOT_INFIX "--snap"
#define SNAPSHOT_LAST 999999

struct snapshot {
	char name[PERSISTENT_NAME_SIZE];
	u32 number;
	u64 created;
	struct freeze cause;
};

/* Oldest first. Free @each. */
struct snapshots {
	struct snapshot *each;
	size_t count;
};

struct dirent;

/* Those of @event among @entries, from instances_scan(). A name alone makes no snapshot. */
struct snapshots snapshots_find(const char *event, struct dirent *const *entries, int count);

/* The N of a name that a snapshot of @event could have; otherwise 0. */
u32 snapshot_number(const char *name, const char *event);

#endif
