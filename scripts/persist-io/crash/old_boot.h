/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CRASH_OLD_BOOT_H
#define PERSIST_IO_CRASH_OLD_BOOT_H

#include "crash/old_symbols.h"

/* An earlier boot as a machine. It has no processes, but the files may still be here. */
struct old_boot {
	struct machine machine;
	const struct remains *remains;
	struct persistent_boot label;	/* as far as it is known, with the clocks at the last sign of life */
	bool has_label;
	bool is_undated;
	struct machine_facts facts;
	struct old_symbols symbols;	/* loaded with the machine's */
	char *reason;			/* the label's, as plain text */
};

void old_boot_init(struct old_boot *boot, const struct remains *remains);
void old_boot_free(struct old_boot *boot);

/* Loads them if need be. */
const struct old_symbols *old_boot_symbols(struct old_boot *boot);

/* Sets the clocks in @info, by its clockid, and no earlier than @newest on that clock. */
void old_boot_set_clocks(const struct old_boot *boot, struct persistent_info *info, u64 newest);

#endif
