/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_MACHINE_TRACEFS_H
#define PERSIST_IO_MACHINE_TRACEFS_H

#include "base/util.h"

/* A file of tracefs, as from read_file(). */
char *tracefs_read(const char *path, size_t *length);

/* What to do about an errno from tracefs_read(). */
const char *tracefs_remedy(int error);

#endif
