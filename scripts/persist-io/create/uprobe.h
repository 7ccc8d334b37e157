/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_UPROBE_H
#define PERSIST_IO_CREATE_UPROBE_H

#include "base/util.h"

/* These take any source, and give a string to be freed. */

/* Its word for the module: a uprobe gets a full path, and its function's offset. May refuse. */
char *source_resolve(const char *source);

/* What tells it from other sources of its kind: its name, but with a full path. */
char *source_identity(const char *source);

/* Whether @source is a uprobe that gives its own offset, so that no function is looked up. */
bool uprobe_has_offset(const char *source);
/* The same, and its file and offset are those of @shown, a uprobe's word of the module's. */
bool uprobe_gives_place(const char *source, const char *shown);

/* Whether the function of @shown, a word of the module's, is now elsewhere in the file. */
bool uprobe_has_moved(const char *shown);

/*
 * Whether the file that is now at the path of @shown surely lacks that probe, of an event
 * with no pid=. False also if it cannot be told, as when another probe is at that place.
 */
bool uprobe_is_astray(const char *shown);

/* What that means, since the two causes look alike. */
#define ASTRAY \
	"the file at that path has been replaced since the probe was made, or the instruction cannot be probed"

#endif
