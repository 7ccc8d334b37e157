/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CMD_DUMP_FOLDER_H
#define PERSIST_IO_CMD_DUMP_FOLDER_H

#include "base/util.h"

/* A folder of dumps, one for each freeze or snapshot. Each @time is its trigger's, since boot. */
struct dump_folder {
	const char *path;
	u64 max_size;		/* 0 for no limit */
};

/* The value of --max-size, or a usage error. */
u64 parse_max_size(const char *text);

/* The path of a file in it, to be freed. */
char *dump_folder_path(const struct dump_folder *folder, const char *file);

/* Makes the folder if need be, and exits unless a dump could be saved in it. */
void dump_folder_prepare(const struct dump_folder *folder);

/* Keeps other waits out until the descriptor is closed. */
int dump_folder_lock(const struct dump_folder *folder);

/* The name of a new dump, and that of one which is there already, or NULL. Free them. */
char *dump_name(const char *event, u64 time, u64 boot_real);
char *dump_folder_find(const struct dump_folder *folder, const char *event, u64 time);

/* Deletes the oldest snapshots beyond the limit, but not @spared; or, for NULL, not the newest. */
void dump_folder_trim(const struct dump_folder *folder, const char *spared);

/*
 * The number of the last snapshot that a wait has dealt with, of the event that was @created
 * then; 0 for none. The dumps cannot tell, since they may have been moved or deleted.
 */
u32 dump_folder_recall(const struct dump_folder *folder, const char *event, u64 created);
void dump_folder_remember(const struct dump_folder *folder, const char *event, u64 created,
			  u32 number);

#endif
