// SPDX-License-Identifier: GPL-2.0
/* What /proc tells about a thread that is still alive. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "machine/proc.h"

/* The inode of the initial pid namespace is the same on every boot. */
#define INITIAL_PID_NAMESPACE 0xeffffffcU

/* Of /proc/PID/stat, counted from 1. */
#define STAT_FIELD_COMM 2
#define STAT_FIELD_STARTTIME 22

bool proc_has_our_pids(void)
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

bool proc_look_up(int tid, struct live_task *task)
{
	const char *open, *close, *field;
	char path[48], *text;

	/* /proc/TID/stat would add up the times of all the process's threads. */
	snprintf(path, sizeof(path), "/proc/%d/task/%d/stat", tid, tid);
	text = proc_has_our_pids() ? read_file(AT_FDCWD, path, NULL) : NULL;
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

char *proc_read_maps(int pid, int tid)
{
	char *text = read_maps(pid, pid);

	/* A main thread that has exited before the others has no maps. */
	if (text && !*text && tid != pid) {
		free(text);
		text = read_maps(pid, tid);
	}
	return text;
}

bool proc_next_code(char **text, struct live_map *map)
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
