/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SAVED_ARCHIVE_NAME_H
#define PERSIST_IO_SAVED_ARCHIVE_NAME_H

#include <perf_persistent.h>

#include "base/util.h"

/*
 * EVENT.FROM-TO.STAMP-NUMBER.data, as in prof.20260105T120000Z-20260105T120500Z.9c41d2e7-18.data.
 * A reader can choose among thousands of files by their names alone.
 */
struct archive_name {
	char event[PERSISTENT_NAME_SIZE];
	u64 from;		/* the seconds since 1970 of its first and last record */
	u64 to;
	u32 stamp;		/* tells the event from others of its name */
	u64 number;		/* counts that event's files from 1 */
};

/* To be freed. */
char *archive_name_print(const struct archive_name *name);

/* Returns false unless @text has that form. */
bool archive_name_parse(struct archive_name *name, const char *text);

#endif
