/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_BASE_OUTFILE_H
#define PERSIST_IO_BASE_OUTFILE_H

#include "base/util.h"

/* Of a file that is still being written, if that needs a name. */
#define TEMPORARY_PREFIX ".persist-dump."

/* Output that appears whole or not at all. A process may have one at a time. */
struct outfile {
	int fd;
	const char *label;	/* for messages */
	char *target;		/* the file that a commit replaces; NULL for a stream */
};

/* "-" is stdout. That, a FIFO or a character device is a stream, written in place. */
void outfile_open(struct outfile *file, const char *path);

/* The same for text that holds no secret: a terminal will do, and everyone may read a file. */
void outfile_open_public(struct outfile *file, const char *path);

/* If the process ends before this, however it ends, the target stays as it was. */
void outfile_commit(struct outfile *file);

#endif
