/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_ARCHIVE_FOLDER_H
#define PERSIST_IO_ARCHIVE_FOLDER_H

#include "archive/bookmark.h"
#include "saved/archive_name.h"

struct archive_file {
	struct archive_name name;
	char *path;
	u64 size;
};

/* The files in a folder that have the names of an archive of some events, oldest first. */
struct archive_files {
	struct archive_file *each;
	size_t count;
};

struct archive_files archive_list(const char *folder, const char *const *events, int nr_events);
void archive_list_free(struct archive_files *files);

/* Returns false unless it holds the dump that its name tells of. Free @bookmark's rings. */
bool archive_file_is_ours(const struct archive_file *file, struct bookmark *bookmark);

/*
 * The caller holds the folder's lock for these. The first moves a bookmark from
 * bookmark_init() to where the event has been saved. The second copies it to the folder.
 */
void archive_recall(const char *folder, const char *event, struct bookmark *bookmark);
void archive_remember(const char *folder, const char *event, const struct bookmark *bookmark);

/* Whether the folder's copy of the bookmark has come as far as that file. */
bool archive_has_passed(const char *folder, const struct archive_name *name);

#endif
