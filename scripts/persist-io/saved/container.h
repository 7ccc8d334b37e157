/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SAVED_CONTAINER_H
#define PERSIST_IO_SAVED_CONTAINER_H

#include "base/buf.h"
#include "perfdata/layout.h"

/* A perf.data file of either form, which may be cut short or damaged anywhere. */
struct container {
	const char *path;	/* for messages */
	int fd;
	u64 size;
	u64 modified;		/* since 1970 */
	bool is_pipe;
	bool is_cut;		/* the header tells of more than there is, or was never finished */
	struct file_header header;	/* zeros after its size, in a pipe's form */
	u64 start;		/* of the records */
	u64 end;

	struct buf window;
	u64 window_at;
};

/* Says what is wrong with a file, and makes the command fail once it has done what it can. */
void __printf(2, 3) saved_complain(const char *path, const char *format, ...);
bool saved_has_complained(void);

/* Returns false after a complaint. @path must outlast it; "-" is standard input. */
bool container_open(struct container *file, const char *path);

/* Whether the last of the features after the records is whole. */
bool container_has_its_features(struct container *file);

/* After container_close(), which keeps what is known of the file. */
bool container_reopen(struct container *file, const char *path);
void container_close(struct container *file);

/* Bytes of the file, unaligned and valid until the next call; or NULL if it has not so many. */
const u8 *container_bytes(struct container *file, u64 at, size_t length);
bool container_copy(struct container *file, u64 at, void *to, size_t length);

#endif
