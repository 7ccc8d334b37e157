// SPDX-License-Identifier: GPL-2.0
/* What an archive's folder holds: the files of each event, and how far they have come. */
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "archive/folder.h"
#include "base/statefile.h"
#include "saved/open.h"

#define MAX_BOOKMARK_SIZE (4 << 20)

static bool is_among(const char *event, const char *const *events, int count)
{
	for (int i = 0; i < count; i++)
		if (!strcmp(events[i], event))
			return true;
	return false;
}

static int by_age(const void *left, const void *right)
{
	const struct archive_name *a = left, *b = right;

	if (a->to != b->to)
		return a->to > b->to ? 1 : -1;
	return (a->number > b->number) - (a->number < b->number);
}

struct archive_files archive_list(const char *folder, const char *const *events, int nr_events)
{
	DIR *listing = opendir(folder);
	const struct dirent *entry;
	struct buf all = {};

	if (!listing)
		die("cannot list %s: %m", folder);
	while ((entry = readdir(listing))) {
		struct archive_file file;
		struct stat status;

		if (!archive_name_parse(&file.name, entry->d_name) ||
		    !is_among(file.name.event, events, nr_events) ||
		    fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) ||
		    !S_ISREG(status.st_mode))
			continue;
		file.path = xasprintf("%s/%s", folder, entry->d_name);
		file.size = status.st_size;
		buf_add(&all, &file, sizeof(file));
	}
	closedir(listing);
	if (all.length)
		qsort(all.data, all.length / sizeof(struct archive_file), sizeof(struct archive_file), by_age);
	return (struct archive_files){ (void *)all.data, all.length / sizeof(struct archive_file) };
}

void archive_list_free(struct archive_files *files)
{
	while (files->count)
		free(files->each[--files->count].path);
	free(files->each);
}

bool archive_file_is_ours(const struct archive_file *file, struct bookmark *bookmark)
{
	struct saved_file *saved = saved_file_open(file->path);
	bool is_ours;

	*bookmark = (struct bookmark){};
	if (!saved)
		return false;
	is_ours = bookmark_unpack(bookmark, saved->bookmark) && bookmark->stamp == file->name.stamp &&
		  bookmark->number == file->name.number &&
		  !strcmp(saved->events->info.name, file->name.event);
	file_free(saved);
	return is_ours;
}

static char *path_of_copy(const char *folder, const char *event)
{
	return xasprintf("%s/.%s.archive", folder, event);
}

/* Free its rings in any case. */
static bool read_copy(const char *folder, const char *event, struct bookmark *copy)
{
	char *path = path_of_copy(folder, event);
	struct statefile file;
	struct buf bytes = {};
	bool is_whole;

	statefile_open(&file, path);
	statefile_read(&file, &bytes, MAX_BOOKMARK_SIZE);
	is_whole = bookmark_unpack(copy, unpack_of(bytes.data, bytes.length));
	statefile_close(&file);
	buf_free(&bytes);
	free(path);
	return is_whole;
}

static void take_if_later(struct bookmark *bookmark, struct bookmark *other, bool is_whole)
{
	if (is_whole && other->stamp == bookmark->stamp && other->nr_rings == bookmark->nr_rings &&
	    other->number > bookmark->number) {
		free(bookmark->rings);
		*bookmark = *other;
	} else {
		free(other->rings);
	}
}

void archive_recall(const char *folder, const char *event, struct bookmark *bookmark)
{
	struct archive_files files = archive_list(folder, &event, 1);
	struct bookmark other;
	const bool has_copy = read_copy(folder, event, &other);
	const bool is_anew = has_copy && other.stamp != bookmark->stamp;
	u64 highest = 0;

	take_if_later(bookmark, &other, has_copy);
	/* A run that was killed may have left its file, and not yet the copy. */
	for (size_t i = files.count; i--;) {
		const struct archive_file *file = &files.each[i];

		if (file->name.stamp != bookmark->stamp)
			continue;
		if (file->name.number > bookmark->number)
			take_if_later(bookmark, &other, archive_file_is_ours(file, &other));
		if (file->name.number > highest)
			highest = file->name.number;
	}
	if (is_anew && !bookmark->number)
		note("'%s' has been made anew, as after a reboot; what the old one recorded since its last file is lost",
		     event);
	if (highest > bookmark->number)
		bookmark->number = highest;
	archive_list_free(&files);
}

void archive_remember(const char *folder, const char *event, const struct bookmark *bookmark)
{
	char *path = path_of_copy(folder, event);
	struct statefile file;
	struct buf bytes = {};

	bookmark_pack(&bytes, bookmark);
	statefile_open(&file, path);
	statefile_replace(&file, &bytes);
	statefile_close(&file);
	buf_free(&bytes);
	free(path);
}

bool archive_has_passed(const char *folder, const struct archive_name *name)
{
	struct bookmark copy;
	const bool has_passed = read_copy(folder, name->event, &copy) && copy.stamp == name->stamp &&
				copy.number >= name->number;

	free(copy.rings);
	return has_passed;
}
