/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SAVED_SEARCH_H
#define PERSIST_IO_SAVED_SEARCH_H

#include "select/selection.h"

/* The files that a selection needs. */
struct found_files {
	struct buf paths;	/* of char *, each to be freed */

	/* Of the records in those that it does not need, in nanoseconds since 1970; or 0. */
	u64 unread_from;
	u64 unread_to;
};

/* Takes each file of @paths, and the *.data in each folder. Exits if there are none. */
struct found_files search_files(const struct patterns *paths, const struct selection *selection);

#endif
