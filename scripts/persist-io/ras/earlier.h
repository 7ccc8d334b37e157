/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_RAS_EARLIER_H
#define PERSIST_IO_RAS_EARLIER_H

#include <time.h>

#include "follow/cursor_file.h"
#include "ras/events.h"

/* The hardware errors in recovered boots. To start, zero it and set the first two. */
struct ras_earlier {
	/* Gets each sample and gap that was never logged. Copies of one error are left out. */
	void (*give)(void *context, struct ras_event *from, const struct item *item);
	void *context;

	bool has_looked;
	struct timespec folder_time;	/* at the last look */
};

/*
 * Gives what @cursor has not passed, and marks it as passed. It is cheap while the folder stays
 * the same. Call it before the cursor is asked for any live event, whose place would take
 * that of its namesake in the last boot. Returns true if the cursor has changed.
 */
bool ras_earlier_review(struct ras_earlier *earlier, struct cursor *cursor);

#endif
