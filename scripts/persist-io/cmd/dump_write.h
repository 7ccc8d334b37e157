/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CMD_DUMP_WRITE_H
#define PERSIST_IO_CMD_DUMP_WRITE_H

#include "archive/bookmark.h"
#include "base/outfile.h"
#include "cmd/input.h"

struct dump_job {
	const char *command;
	bool compress;
	struct bookmark *bookmark;	/* of an archive, or NULL; its rings move on */

	/* The results. */
	struct outfile file;	/* for the caller to commit */
	u64 nr_items;		/* samples and gaps */
	u64 first_time;		/* both 0 without samples */
	u64 last_time;
};

/* Writes what the stream of @input gives, which must have its gaps early. Leaves @input open. */
void dump_write(struct input *input, const char *output, struct dump_job *job);

#endif
