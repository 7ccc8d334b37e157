/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_RECORDING_FRAME_H
#define PERSIST_IO_RECORDING_FRAME_H

#include "base/util.h"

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
