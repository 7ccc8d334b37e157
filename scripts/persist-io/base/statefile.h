/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_BASE_STATEFILE_H
#define PERSIST_IO_BASE_STATEFILE_H

#include "base/buf.h"

/* A small file that one process at a time owns, and replaces whole, again and again. */
struct statefile {
	const char *label;	/* for messages */
	int fd;			/* holds the lock */
	bool is_new;
	char *target;		/* with links resolved */
	char *temporary;
};

/* Creates the file empty if there is none. Exits if another process has it. */
void statefile_open(struct statefile *file, const char *path);

/* Adds the file's contents to @out, but no more than @limit bytes. */
void statefile_read(const struct statefile *file, struct buf *out, size_t limit);

/* However the process or the machine ends, the file is the old one or the new. */
void statefile_replace(struct statefile *file, const struct buf *contents);

/* Whether @fd is open on this very file. */
bool statefile_is(const struct statefile *file, int fd);
void statefile_close(struct statefile *file);

#endif
