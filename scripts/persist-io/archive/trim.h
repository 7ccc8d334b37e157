/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_ARCHIVE_TRIM_H
#define PERSIST_IO_ARCHIVE_TRIM_H

#include "base/util.h"

/* Which files may stay: those of these events that are within both limits. */
struct retention {
	const char *folder;
	const char *const *events;
	int nr_events;
	s64 keep;		/* nanoseconds; 0 for no limit */
	u64 max_size;		/* likewise */
};

/* Deletes the oldest beyond the limits, under the folder's lock. Returns false if it could not. */
bool archive_trim(const struct retention *retention);

#endif
