/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_MACHINE_KSTRINGS_H
#define PERSIST_IO_MACHINE_KSTRINGS_H

#include "base/util.h"

/* A constant string that tracepoints record by its address. */
struct kstring {
	u64 address;
	const char *text;
};

/* All of them, from tracefs's printk_formats, which the first call reads. */
const struct kstring *kstrings_all(size_t *count);
const char *kstring_find(u64 address);

#endif
