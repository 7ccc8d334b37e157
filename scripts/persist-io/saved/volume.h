/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SAVED_VOLUME_H
#define PERSIST_IO_SAVED_VOLUME_H

#include "saved/file.h"

/* One file to be read. */
struct volume {
	char *path;
	s64 shift;		/* puts its times on the shelf's clock */
	s64 start;		/* the part of that which dates its boot; or 0 */
	u64 first_time;		/* on that clock */
	u64 last_time;
	bool is_left_out;	/* it could not be opened again */
	struct saved_file *file;	/* kept if it was costly to open, or owns names; else NULL */
};

/* Opens a volume for reading, or complains. Give it back to volume_put(). */
struct saved_file *volume_get(struct volume *volume);
void volume_put(const struct volume *volume, struct saved_file *file);

#endif
