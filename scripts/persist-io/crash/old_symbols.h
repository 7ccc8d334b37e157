/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CRASH_OLD_SYMBOLS_H
#define PERSIST_IO_CRASH_OLD_SYMBOLS_H

#include "crash/remains.h"
#include "recording/recording.h"

/* The functions of an earlier boot's kernel. They last until the program exits. */
struct old_symbols {
	struct ksyms ksyms;	/* only its core */
	struct buf holes;	/* of struct persistent_gone: where the core has no functions, or has lost them */
	const char *first_symbol;
	u64 start;		/* that symbol's address, or 0 */
	u64 text_end;		/* while they are loaded: the end of a section, until a function follows */
	bool is_partial;	/* some are missing, for want of room or by damage */
	struct buf modules;
	struct entries gone;
	u64 names_until;
};

void old_symbols_load(struct old_symbols *symbols, const struct remains *remains);

/* As sample_ksym(), for a @time on CLOCK_BOOTTIME. @place, unless it is NULL, is filled for a module. */
const struct ksym *old_symbols_find(const struct old_symbols *symbols, u64 address, u64 time,
				    struct kernel_place *place);

#endif
