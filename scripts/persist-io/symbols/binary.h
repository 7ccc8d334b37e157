/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SYMBOLS_BINARY_H
#define PERSIST_IO_SYMBOLS_BINARY_H

#include <sys/stat.h>

#include "base/util.h"

struct build_id {
	u8 size;		/* 0 if there is none */
	u8 bytes[20];
};

/* An ELF file, which may be malformed in any way. */
struct binary;

/*
 * Opens a path that a traced process chose. Never opens a device or waits for a
 * FIFO: all but regular files get -1 and ENOEXEC.
 */
int open_regular(const char *path, struct stat *status);

/* Neither keeps @fd. The first gives a size of 0 for what is not ELF. */
struct build_id binary_build_id(int fd);

/* The debug file is sought for @path, both here and under the folder @root, which may be "". */
struct binary *binary_load(int fd, const char *root, const char *path);

/* That of 64-bit processes, which is the same in all. */
struct binary *binary_load_vdso(void);

/* The function at a @place in the file, and the @offset in it; or NULL. */
const char *binary_symbol(struct binary *binary, u64 place, u64 *offset);
void binary_free(struct binary *binary);

#endif
