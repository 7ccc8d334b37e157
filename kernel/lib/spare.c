// SPDX-License-Identifier: GPL-2.0
/*
 * How much memory the machine can do without. An allocation that may fail does
 * not wake the OOM killer, but if it takes the last pages, the next program does.
 */
#include <linux/kernel.h>
#include <linux/mm.h>

#include "lib/spare.h"

/* The tools leave the same, before they have perf allocate. */
#define MARGIN_SHARE	64
#define MARGIN_MIN	SZ_4M
#define MARGIN_MAX	SZ_256M

/* In bytes: MemAvailable, less a margin. */
u64 persistent_spare_memory(void)
{
	u64 margin = clamp_t(u64, (totalram_pages() / MARGIN_SHARE) << PAGE_SHIFT,
			     MARGIN_MIN, MARGIN_MAX);
	u64 available;

	/* There are no programs yet, and most pages may not have been set up. */
	if (system_state < SYSTEM_RUNNING)
		return U64_MAX;
	available = (u64)si_mem_available() << PAGE_SHIFT;
	return available - min(available, margin);
}
