/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_MODULE_FREEZE_H
#define PERSIST_IO_MODULE_FREEZE_H

#include <perf_persistent.h>

#include "base/buf.h"

/* Whether an event is frozen, and its latest freeze if @count is not 0. */
struct freeze {
	bool frozen;
	u64 count;
	u64 time;
	u64 cpu;
	char source[PERSISTENT_SOURCE_NAME_SIZE];
};

static inline bool freeze_is_by_hand(const struct freeze *freeze)
{
	return !strcmp(freeze->source, "manual");
}

/* A file of an event: its first line, to be freed, or its number. These fail if it is not there. */
char *sysfs_line(int folder, const char *file);
bool sysfs_number(int folder, const char *file, u64 *value);

/* @folder is the event's, in sysfs. Returns false if it is gone, or the module cannot freeze. */
bool freeze_load(struct freeze *freeze, int folder);

/* "at TIME, by SOURCE on CPU N", or "by hand". @boot_real is the wall-clock time of the boot. */
void freeze_describe(struct buf *out, const struct freeze *freeze, u64 boot_real);

#endif
