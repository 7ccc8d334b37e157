/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_FOLLOW_RETIRED_H
#define PERSIST_IO_FOLLOW_RETIRED_H

#include "follow/cursor_file.h"

/*
 * Sets the places of other boots aside, so that their names are free for this one's events.
 * Returns whether there were any.
 */
bool retire_other_boots(struct cursor *cursor, const char *running);

/* The place with the boot id, id and time of creation of @identity; or NULL. */
struct place *retired_find(struct cursor *cursor, const struct place *identity);

/* Marks that event as read to its very end, whether or not it had a place. */
void retired_finish(struct cursor *cursor, const struct place *identity);
bool retired_is_finished(const struct place *place);

/* Forgets all but the latest few of the boots that are not @needed. Returns whether it forgot any. */
bool retired_trim(struct cursor *cursor, bool (*needed)(const char *boot_id, const void *context),
		  const void *context);

#endif
