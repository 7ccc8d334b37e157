// SPDX-License-Identifier: GPL-2.0
/* Keeps an archive within its limits. It deletes only a file whose contents show it to be ours. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "archive/folder.h"
#include "archive/trim.h"
#include "base/clock.h"
#include "base/outfile.h"

/* No dump that is still being written has been left alone for so many seconds. */
#define ABANDONED_AFTER 3600

static bool delete_file(const struct archive_file *file)
{
	struct bookmark bookmark;
	const bool is_ours = archive_file_is_ours(file, &bookmark);

	free(bookmark.rings);
	if (!is_ours)
		note("%s is past the limits, but stays: it is not the file that its name tells of; remove it",
		     file->path);
	else if (unlink(file->path) && errno != ENOENT)
		note("cannot delete %s: %m", file->path);
	else
		return true;
	return false;
}

/* SIGKILL leaves these where a file system cannot make a file with no name. */
static void delete_abandoned(const char *folder, u64 now)
{
	DIR *listing = opendir(folder);
	const struct dirent *entry;

	while (listing && (entry = readdir(listing))) {
		const char *rest = value_of(entry->d_name, TEMPORARY_PREFIX);
		struct stat status;

		if (rest && *rest && !rest[strspn(rest, "0123456789.")] &&
		    !fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) &&
		    S_ISREG(status.st_mode) && status.st_mtime + ABANDONED_AFTER < (s64)now)
			unlinkat(dirfd(listing), entry->d_name, 0);
	}
	if (listing)
		closedir(listing);
}

static bool is_newest_of_event(const struct archive_files *files, size_t index)
{
	for (size_t i = index + 1; i < files->count; i++)
		if (!strcmp(files->each[i].name.event, files->each[index].name.event))
			return false;
	return true;
}

bool archive_trim(const struct retention *retention)
{
	const u64 now = clock_now(CLOCK_REALTIME) / NSEC_PER_SEC;
	struct archive_files files = archive_list(retention->folder, retention->events,
						  retention->nr_events);
	bool has_worked = true;
	u64 total = 0;

	delete_abandoned(retention->folder, now);
	for (size_t i = 0; i < files.count; i++)
		total += files.each[i].size;
	for (size_t i = 0; i < files.count; i++) {
		const struct archive_file *file = &files.each[i];
		/* The name has the second in which the last record was made. */
		const bool is_old = retention->keep && file->name.to < now &&
				    (now - file->name.to - 1) * NSEC_PER_SEC >= (u64)retention->keep;

		if (!is_old && (!retention->max_size || total <= retention->max_size))
			break;
		/* That one may be all that tells where to go on, and no size is worth its records. */
		if (is_newest_of_event(&files, i) &&
		    (!is_old || !archive_has_passed(retention->folder, &file->name)))
			continue;
		has_worked &= delete_file(file);
		total -= file->size;
	}
	archive_list_free(&files);
	return has_worked;
}
