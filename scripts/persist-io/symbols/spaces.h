/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SYMBOLS_SPACES_H
#define PERSIST_IO_SYMBOLS_SPACES_H

#include "recording/stream.h"
#include "symbols/regions.h"

/* What code each process had mapped at the time of each sample. */
struct spaces;

struct spaces *spaces_open(const struct recording *recording);

/*
 * Give it every item in the stream's order. For a record of perf's that maps
 * code in a process, it returns the region, which is valid until the next call.
 */
const struct region *spaces_learn(struct spaces *spaces, const struct item *item);

/*
 * What a sample's process had at @address, valid until the next call; or NULL. For
 * code that a JIT map names, it is that one function, in an object that has the map.
 */
const struct region *spaces_find(struct spaces *spaces, const struct item *item, u64 address);

/* Whether perf would name the process's anonymous code from a JIT map that is not its own. */
bool spaces_have_false_jit(struct spaces *spaces, const struct item *item);

/* All that the item's process has mapped now, or NULL unless it still runs the same program. */
const struct regions *spaces_live(struct spaces *spaces, const struct item *item);

/* Whether the file that a region of the item's process showed can still be read. */
bool spaces_has_file(struct spaces *spaces, const struct item *item, const struct region *region);

/* That file's symbols, or the vdso's; or NULL. */
struct binary *spaces_binary(struct spaces *spaces, const struct item *item,
			     const struct region *region);

/* Whether some event keeps maps, or has perf record them. */
bool spaces_are_recorded(const struct spaces *spaces);

/* Tells of the maps and files that were sought in vain; or only of the files. */
void spaces_note_missing(const struct spaces *spaces);
void spaces_note_files(const struct spaces *spaces);
void spaces_close(struct spaces *spaces);

#endif
