/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_MODULE_KERNEL_TEXT_H
#define PERSIST_IO_MODULE_KERNEL_TEXT_H

#include "recording/recording.h"

/* Code that the running kernel has loaded, and can unload. */
struct text {
	u64 start;
	u64 end;
	bool is_roomy;		/* the code ends sooner, nobody says where */
	char module[PERSISTENT_NAME_SIZE];	/* as kallsyms has it; "bpf" for a program */

	/* A program's id, or the inode of a module's folder in sysfs. A later load has a higher one. */
	u64 serial;

	/* It has been there from this time on, on CLOCK_BOOTTIME; or PERSISTENT_UNKNOWN. */
	u64 since;
};

/*
 * Adds a struct text for each module and each function of a BPF program, in order of address
 * and with no overlap. @event is any live one. What this user may not see is left out.
 */
void kernel_text_list(struct buf *texts, const struct recording *event);

#endif
