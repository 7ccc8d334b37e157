// SPDX-License-Identifier: GPL-2.0
/* The snapshots that an event has at present, as sysfs shows them to any user. */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "module/device.h"
#include "module/snapshots.h"

u32 snapshot_number(const char *name, const char *event)
{
	const char *suffix = value_of(name, event);
	const char *digits = suffix ? value_of(suffix, SNAPSHOT_INFIX) : NULL;
	u64 number;
	char *end;

	if (!digits || *digits < '1' || *digits > '9')
		return 0;
	number = strtoull(digits, &end, 10);
	return *end || number > SNAPSHOT_LAST ? 0 : number;
}

static bool load(struct snapshot *snapshot, const char *name, const char *event)
{
	char *path = xasprintf(INSTANCES "/%s", name);
	const int folder = open(path, O_PATH | O_CLOEXEC);
	char *parent;
	bool found;

	free(path);
	if (folder < 0)
		return false;
	parent = sysfs_line(folder, "snapshot_of");
	found = parent && !strcmp(parent, event) &&
		sysfs_number(folder, "created", &snapshot->created) &&
		freeze_load(&snapshot->cause, folder);
	snprintf(snapshot->name, sizeof(snapshot->name), "%.63s", name);
	free(parent);
	close(folder);
	return found;
}

static int by_age(const void *a, const void *b)
{
	const struct snapshot *one = a, *other = b;

	return (one->created > other->created) - (one->created < other->created);
}

struct snapshots snapshots_find(const char *event, struct dirent *const *entries, int count)
{
	struct snapshots found = {};

	for (int i = 0; i < count; i++) {
		struct snapshot snapshot = { .number = snapshot_number(entries[i]->d_name, event) };

		if (!snapshot.number || !load(&snapshot, entries[i]->d_name, event))
			continue;
		found.each = xreallocarray(found.each, found.count + 1, sizeof(snapshot));
		found.each[found.count++] = snapshot;
	}
	if (found.count)
		qsort(found.each, found.count, sizeof(*found.each), by_age);
	return found;
}
