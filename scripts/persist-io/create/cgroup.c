// SPDX-License-Identifier: GPL-2.0
/* The cgroup that -G or cgroup= names. */
#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/refusal.h"
#include "create/cgroup.h"
#include "definition/words.h"
#include "machine/proc.h"

/* perf's controller is in the unified hierarchy, unless an old one has claimed it. */
static char *find_cgroup_root(void)
{
	FILE *mounts = setmntent("/proc/mounts", "re");
	const struct mntent *entry;
	char *root = NULL;

	while (mounts && (entry = getmntent(mounts))) {
		if ((!strcmp(entry->mnt_type, "cgroup") && hasmntopt(entry, "perf_event")) ||
		    (!strcmp(entry->mnt_type, "cgroup2") && !root)) {
			free(root);
			root = xstrdup(entry->mnt_dir);
		}
	}
	if (mounts)
		endmntent(mounts);
	if (!root)
		refuse(EXPLAINED, "",
		       "no cgroups are mounted; run 'mount -t cgroup2 none /sys/fs/cgroup'");
	return root;
}

/* Sets *@folder to its path, to be freed. */
static int open_below(const char *root, const char *given, char **folder)
{
	const char *below = strncmp(given, root, strlen(root)) ? NULL : given + strlen(root);
	struct stat of_root, of_folder;
	char *path;
	int fd;

	if (!below || (*below && *below != '/'))
		below = given;
	path = xasprintf("%s/%s", root, below + strspn(below, "/"));
	fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		refuse(EXPLAINED, "",
		       "cannot open the cgroup %s: %m; /proc/PID/cgroup names a process's cgroup", path);
	if (stat(root, &of_root) || fstat(fd, &of_folder) || of_root.st_dev != of_folder.st_dev)
		refuse(EXPLAINED, "", "%s is not a cgroup; give a folder under %s", path, root);
	*folder = path;
	return fd;
}

int cgroup_open(const char *given)
{
	char *root = find_cgroup_root(), *folder;
	const int fd = open_below(root, given, &folder);

	free(folder);
	free(root);
	return fd;
}

/* Whether the mount is of version 2, and starts where the module's paths do: at our namespace's root. */
static bool is_whole_hierarchy(const char *root)
{
	char *mounts = read_file(AT_FDCWD, "/proc/self/mountinfo", NULL), *rest = mounts, *line;
	bool whole = false;

	while ((line = next_line(&rest))) {
		/* ID PARENT DEVICE TOP PLACE OPTIONS... - TYPE; a later mount hides an earlier. */
		const char *fields[5];

		for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
			fields[i] = strsep(&line, " ");
		if (line && !strcmp(fields[4], root))
			whole = !strcmp(fields[3], "/") && strstr(line, " - cgroup2 ");
	}
	free(mounts);
	return whole;
}

char *cgroup_word(const char *given)
{
	char *root = find_cgroup_root(), *folder, *real;
	struct buf word = {};
	const char *below;

	close(open_below(root, given, &folder));
	real = realpath(folder, NULL);
	below = real ? value_of(real, root) : NULL;
	if (below && (!*below || *below == '/') && !strpbrk(below, "\"\n") && is_whole_hierarchy(root)) {
		buf_str(&word, "cgroup=");
		add_path(&word, *below ? below : "/");
		buf_string(&word);
	}
	free(real);
	free(folder);
	free(root);
	return word.data;
}

bool cgroup_is_absent(const char *path)
{
	FILE *mounts = in_initial_namespace("cgroup") ? setmntent("/proc/mounts", "re") : NULL;
	const struct mntent *entry;
	char *folder = NULL;
	struct stat status;
	bool absent;

	if (!mounts)
		return false;
	while (!folder && (entry = getmntent(mounts)))
		if (!strcmp(entry->mnt_type, "cgroup2") && is_whole_hierarchy(entry->mnt_dir))
			folder = xasprintf("%s%s/.", entry->mnt_dir, path);
	endmntent(mounts);
	absent = folder && stat(folder, &status) && (errno == ENOENT || errno == ENOTDIR);
	free(folder);
	return absent;
}
