/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_MACHINE_KSTRINGS_H
#define PERSIST_IO_MACHINE_KSTRINGS_H

#include "base/util.h"

/* A constant string that tracepoints record by its address. */
struct kstring {
	u64 address;
	const char *text;
};

struct kstrings {
	struct kstring *each;	/* by address */
	size_t count;
};

/* From the @text of tracefs's printk_formats, which it keeps and changes; or from NULL. */
void kstrings_parse(struct kstrings *strings, char *text);
const char *kstrings_find(const struct kstrings *strings, u64 address);

#endif
