/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_PERFDATA_TOLD_KERNEL_H
#define PERSIST_IO_PERFDATA_TOLD_KERNEL_H

#include "recording/sample.h"

/* What a dump has told perf of the kernel's code. A zeroed one has told nothing. */
struct told_kernel {
	bool has_begun;
	struct kernel_code code;
	u64 end;		/* of the kernel's image; 0 if there is no more to tell */
	bool *has_map;		/* by module */
	void *symbols;		/* a tree of those that have a record of their own */
};

/* Adds the records that perf needs to name the kernel's addresses in @sample as we do. */
void told_kernel_introduce(struct told_kernel *told, struct buf *out, const struct sample *sample);

/* Call it after the last sample. @source is any in the dump. */
void told_kernel_finish(struct told_kernel *told, struct buf *out, const struct source *source);

#endif
