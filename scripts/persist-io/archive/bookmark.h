/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_ARCHIVE_BOOKMARK_H
#define PERSIST_IO_ARCHIVE_BOOKMARK_H

#include "base/pack.h"
#include "recording/recording.h"

/*
 * How far an event has been archived. Each file has the one that follows it, so a file and its
 * bookmark appear together or not at all. The folder keeps a copy, for when the files have gone.
 */
struct bookmark {
	u32 stamp;		/* as in the files' names */
	u64 number;		/* of the last file; 0 before the first */
	u64 time;		/* all records up to this have been saved, on their clock */
	u32 nr_rings;
	struct persistent_position *rings;
};

/* The one before an event's first file. */
void bookmark_init(struct bookmark *bookmark, const struct recording *event);
void bookmark_pack(struct buf *out, const struct bookmark *bookmark);

/* Returns false if it is damaged. Free @rings in any case. */
bool bookmark_unpack(struct bookmark *bookmark, struct unpack in);

#endif
