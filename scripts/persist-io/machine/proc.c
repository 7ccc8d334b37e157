// SPDX-License-Identifier: GPL-2.0
/* What /proc tells about a thread that is still alive. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "machine/proc.h"

/* The inodes of the initial namespaces are the same on every boot. */
#define INITIAL_PID_NAMESPACE 0xeffffffcU
#define INITIAL_CGROUP_NAMESPACE 0xeffffffbU

/* Of /proc/PID/stat, counted from 1. */
#define STAT_FIELD_COMM 2
#define STAT_FIELD_STARTTIME 22

/* In a container, /proc gives other processes under the records' pids. Says so once. */
static bool has_our_pids(void)
{
	static bool checked, result;
	struct stat status;

	if (checked)
		return result;
	checked = true;
	result = stat("/proc/self/ns/pid", &status) || status.st_ino == INITIAL_PID_NAMESPACE;
	if (!result)
		note("names and user-space symbols from /proc are left out; run this outside the pid namespace");
	return result;
}

bool proc_look_up(struct machine *machine, int tid, struct live_task *task)
{
	const char *open, *close, *field;
	char path[48], *text;

	(void)machine;
	/* /proc/TID/stat would add up the times of all the process's threads. */
	snprintf(path, sizeof(path), "/proc/%d/task/%d/stat", tid, tid);
	text = has_our_pids() ? read_file(AT_FDCWD, path, NULL) : NULL;
	if (!text)
		return false;

	/* The name may itself have brackets and blanks. */
	open = strchr(text, '(');
	close = open ? strrchr(open, ')') : NULL;
	field = close;
	for (int i = STAT_FIELD_COMM; field && i < STAT_FIELD_STARTTIME; i++)
		field = strchr(field + 1, ' ');
	if (field) {
		*task = (struct live_task){
			.started = strtoull(field, NULL, 10) * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK)),
		};
		snprintf(task->comm, COMM_SIZE, "%.*s", (int)(close - open - 1), open + 1);
	}
	free(text);
	return field;
}

static char *read_maps(int pid, int tid)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task/%d/maps", pid, tid);
	return read_file(AT_FDCWD, path, NULL);
}

/* Cuts the next executable mapping off the text. Returns false at the end. */
static bool next_code(char **text, struct live_map *map)
{
	const char *line;

	while ((line = next_line(text))) {
		const char *access = strchr(line, ' ');
		int path = 0;

		/* Most lines are data, and sscanf() is slow. */
		if (!access || strnlen(access, 5) < 5 || access[3] != 'x')
			continue;
		if (sscanf(line, "%llx-%llx %*s %llx %x:%x %llu %n", &map->start, &map->end,
			   &map->offset, &map->major, &map->minor, &map->inode, &path) != 6)
			continue;
		map->path = path ? line + path : "";
		return true;
	}
	return false;
}

void proc_read_maps(struct machine *machine, int pid, int tid, struct live_maps *maps)
{
	struct live_map map;

	(void)machine;
	maps->text = read_maps(pid, pid);

	/* A main thread that has exited before the others has no maps. */
	if (maps->text && !*maps->text && tid != pid) {
		free(maps->text);
		maps->text = read_maps(pid, tid);
	}
	for (char *rest = maps->text; next_code(&rest, &map);) {
		maps->map = xreallocarray(maps->map, maps->count + 1, sizeof(map));
		maps->map[maps->count++] = map;
	}
}

char *proc_root(struct machine *machine, int pid)
{
	(void)machine;
	return has_our_pids() ? xasprintf("/proc/%d/root", pid) : NULL;
}

char *proc_mapped_file(struct machine *machine, int pid, u64 start, u64 end)
{
	(void)machine;
	return has_our_pids() ? xasprintf("/proc/%d/map_files/%llx-%llx", pid, start, end) : NULL;
}

bool proc_has_other_mounts(struct machine *machine, int pid)
{
	struct stat ours, theirs;
	char path[32];

	(void)machine;
	snprintf(path, sizeof(path), "/proc/%d/ns/mnt", pid);
	return !stat("/proc/self/ns/mnt", &ours) && !stat(path, &theirs) &&
	       ours.st_ino != theirs.st_ino;
}

bool in_initial_namespace(const char *kind)
{
	const ino_t initial = strcmp(kind, "pid") ? INITIAL_CGROUP_NAMESPACE : INITIAL_PID_NAMESPACE;
	char *path = xasprintf("/proc/self/ns/%s", kind);
	struct stat status;
	const bool found = !stat(path, &status);

	free(path);
	return found && status.st_ino == initial;
}
