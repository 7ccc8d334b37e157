/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_RECORDING_FRAME_H
#define PERSIST_IO_RECORDING_FRAME_H

#include "base/util.h"

/* No address, but the root that stands for what the kernel cut off. It has the symbol below. */
#define FRAME_TRUNCATED		(1 << 0)
#define TRUNCATED_NAME		"[truncated]"

/* The stack ends here, before its root, since this code has no frame pointer. */
#define FRAME_NO_POINTER	(1 << 1)

/* An address in a sample, and all that is known of it. A dump keeps these, so never renumber. */
struct frame {
	u64 address;
	const char *symbol;	/* or NULL; not escaped */
	u64 offset;		/* of @address in @symbol */
	const char *object;	/* a file's path, "[vdso]" or a kernel module's name; or NULL */
	bool kernel;
	u8 flags;		/* FRAME_* */
};

#endif
