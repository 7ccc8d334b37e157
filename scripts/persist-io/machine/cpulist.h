/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_MACHINE_CPULIST_H
#define PERSIST_IO_MACHINE_CPULIST_H

#include "base/buf.h"

/* The most that a kernel can be built for. */
#define CPULIST_MAX 8192

struct cpulist {
	bool has[CPULIST_MAX];
};

/* From text such as "0-3,8". To be freed; NULL if it is no such list. */
struct cpulist *cpulist_parse(const char *text);

/* The same from a file; NULL if there is none. */
struct cpulist *cpulist_read(int dir, const char *path);

void cpulist_print(struct buf *out, const struct cpulist *list);

#endif
