// SPDX-License-Identifier: GPL-2.0
/* Chooses the files to read. Those of an archive tell their times in their names. */
#include <dirent.h>
#include <fnmatch.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "saved/archive_name.h"
#include "saved/container.h"
#include "saved/search.h"

struct search {
	struct found_files found;
	s64 since;		/* since 1970 */
	s64 until;
	u64 newest;		/* the last second of any archive's file */
	u64 nr_packed;
	char *nearest;		/* of those that are left out */
	u64 distance;
};

static void keep(struct search *search, char *path)
{
	buf_add(&search->found.paths, &path, sizeof(path));
}

static void note_newest(struct search *search, const char *folder, const char *file)
{
	struct archive_name name;

	(void)folder;
	if (archive_name_parse(&name, file) && name.to > search->newest)
		search->newest = name.to;
}

static char *path_of(const char *folder, const char *file)
{
	return xasprintf("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", file);
}

static void leave_out(struct search *search, const char *folder, const char *file, s64 from, s64 to)
{
	const u64 distance = to < search->since ? search->since - to : from - search->until;
	struct found_files *found = &search->found;

	if (!found->unread_from || (u64)from < found->unread_from)
		found->unread_from = from;
	if ((u64)to > found->unread_to)
		found->unread_to = to;
	if (search->nearest && distance >= search->distance)
		return;
	free(search->nearest);
	search->nearest = path_of(folder, file);
	search->distance = distance;
}

static void choose(struct search *search, const char *folder, const char *file)
{
	struct archive_name name;

	if (!fnmatch("*.data.[gxzb]*", file, FNM_PERIOD))
		search->nr_packed++;
	if (fnmatch("*.data", file, FNM_PERIOD))
		return;
	if (archive_name_parse(&name, file) && ((s64)((name.to + 1) * NSEC_PER_SEC) < search->since ||
						(s64)(name.from * NSEC_PER_SEC) > search->until))
		leave_out(search, folder, file, name.from * NSEC_PER_SEC, name.to * NSEC_PER_SEC);
	else
		keep(search, path_of(folder, file));
}

static bool is_folder(const char *path)
{
	struct stat status;

	return strcmp(path, "-") && !stat(path, &status) && S_ISDIR(status.st_mode);
}

/* Not scandir(), so that the files that are left out take no memory. */
static void visit(struct search *search, const char *path,
		  void (*meet)(struct search *search, const char *folder, const char *file))
{
	DIR *folder = opendir(path);
	const struct dirent *entry;

	if (!folder)
		die("cannot list %s: %m", path);
	while ((entry = readdir(folder)))
		meet(search, path, entry->d_name);
	closedir(folder);
}

static void set_window(struct search *search, const struct patterns *paths,
		       const struct selection *selection)
{
	/* The files' clocks may differ by this much from the one that the window is put on. */
	const s64 slack = NSEC_PER_SEC / 100;

	search->since = selection->since.base == MOMENT_WALL ? selection->since.time - slack : 0;
	search->until = selection->until.base == MOMENT_WALL ? selection->until.time + slack : INT64_MAX;
	if (!selection->last || selection->until.base == MOMENT_RECORDS)
		return;
	for (size_t i = 0; !selection->until.base && i < paths->count; i++)
		if (is_folder(paths->each[i]))
			visit(search, paths->each[i], note_newest);
	search->since = selection->until.base ? selection->until.time : (s64)(search->newest * NSEC_PER_SEC);
	search->since -= selection->last + slack;
}

static int compare_paths(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

struct found_files search_files(const struct patterns *paths, const struct selection *selection)
{
	struct search search = {};
	struct buf *all = &search.found.paths;

	set_window(&search, paths, selection);
	for (size_t i = 0; i < paths->count; i++) {
		const char *path = paths->each[i];
		const size_t before = all->length;

		if (!is_folder(path)) {
			keep(&search, xstrdup(path));
			continue;
		}
		search.nr_packed = 0;
		visit(&search, path, choose);
		if (search.nr_packed)
			note("%s has %llu compressed file%s, left out; unpack to read", path,
			     search.nr_packed, plural(search.nr_packed));
		if (all->length > before)
			qsort(all->data + before, (all->length - before) / sizeof(char *), sizeof(char *),
			      compare_paths);
		else if (!search.nearest)
			saved_complain(path, "holds no recording: none of its files is named *.data");
	}
	/* Even an empty answer needs the events and their sources. */
	if (!all->length && search.nearest)
		keep(&search, search.nearest);
	else
		free(search.nearest);
	if (!all->length)
		exit(EXIT_FAILURE);
	return search.found;
}
