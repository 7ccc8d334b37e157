/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SAVED_OPEN_H
#define PERSIST_IO_SAVED_OPEN_H

#include "saved/file.h"

/* Opens any perf.data, for file_free(). Returns NULL after a complaint. @path must outlast it. */
struct saved_file *saved_file_open(const char *path);

#endif
