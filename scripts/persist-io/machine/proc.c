// SPDX-License-Identifier: GPL-2.0
/* What /proc tells about a thread that is still alive. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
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

bool proc_look_up(struct machine *machine, int tid, struct live_task *task)
{
	const char *open, *close, *field;
	char path[48], *text;

	(void)machine;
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

static bool stat_part(int tid, const char *part, struct stat *status)
{
	char path[48];

	snprintf(path, sizeof(path), "/proc/%d/%s", tid, part);
	return !stat(path, status);
}

/* A main thread that has exited before the others has no maps, root or namespaces. */
static int live_thread(int pid)
{
	const struct dirent *entry;
	struct stat status;
	int found = pid;
	char path[32];
	DIR *threads;

	if (stat_part(pid, "ns/mnt", &status) || errno != ENOENT)
		return pid;
	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	threads = opendir(path);
	if (!threads)
		return pid;
	/* cppcheck-suppress readdirCalled */
	while (found == pid && (entry = readdir(threads)))
		if (atoi(entry->d_name) && stat_part(atoi(entry->d_name), "ns/mnt", &status))
			found = atoi(entry->d_name);
	closedir(threads);
	return found;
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

	if (maps->text && !*maps->text) {
		free(maps->text);
		maps->text = read_maps(pid, tid != pid ? tid : live_thread(pid));
	}
	for (char *rest = maps->text; next_code(&rest, &map);) {
		maps->map = xreallocarray(maps->map, maps->count + 1, sizeof(map));
		maps->map[maps->count++] = map;
	}
}

char *proc_root(struct machine *machine, int pid)
{
	(void)machine;
	return proc_has_our_pids() ? xasprintf("/proc/%d/root", live_thread(pid)) : NULL;
}

char *proc_mapped_file(struct machine *machine, int pid, u64 start, u64 end)
{
	(void)machine;
	if (!proc_has_our_pids())
		return NULL;
	return xasprintf("/proc/%d/map_files/%llx-%llx", live_thread(pid), start, end);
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

bool proc_find_process(struct machine *machine, int pid, struct live_process *process)
{
	char *path = xasprintf("/proc/%d/status", pid);
	char *text = proc_has_our_pids() ? read_file(AT_FDCWD, path, NULL) : NULL;
	struct stat status;
	const char *line;
	bool found = false;

	(void)machine;
	*process = (struct live_process){};
	for (char *rest = text; (line = next_line(&rest));) {
		found |= sscanf(line, "Uid: %*u %u", &process->uid) == 1;
		/* The last is that of the innermost namespace. */
		if (value_of(line, "NStgid:\t"))
			process->own_pid = atoi(strrchr(line, '\t'));
	}
	if (found && stat_part(live_thread(pid), "ns/pid", &status))
		process->pid_namespace = status.st_ino;
	free(text);
	free(path);
	return found;
}

/* Processes that have all this in common see the same files, and the same pids. */
struct root_id {
	u64 mounts;
	u64 pids;
	u64 device;
	u64 inode;
};

static void add_root(struct buf *roots, struct buf *seen, int tid)
{
	struct stat mounts, pids, folder;
	struct live_root root;
	char place[PATH_MAX];
	struct root_id id;
	ssize_t length;

	if (!stat_part(tid, "ns/mnt", &mounts) || !stat_part(tid, "ns/pid", &pids) ||
	    !stat_part(tid, "root", &folder))
		return;
	id = (struct root_id){ mounts.st_ino, pids.st_ino, folder.st_dev, folder.st_ino };
	for (size_t at = 0; at < seen->length; at += sizeof(id))
		if (!memcmp(seen->data + at, &id, sizeof(id)))
			return;
	buf_add(seen, &id, sizeof(id));
	root.path = xasprintf("/proc/%d/root", tid);
	length = readlink(root.path, place, sizeof(place));
	root.place = xasprintf("%.*s", length > 1 ? (int)length : 0, length > 1 ? place : "");
	root.pid_namespace = pids.st_ino;
	buf_add(roots, &root, sizeof(root));
}

void proc_load_roots(struct machine *machine, struct buf *roots)
{
	DIR *processes = proc_has_our_pids() ? opendir("/proc") : NULL;
	const struct dirent *entry;
	struct buf seen = {};

	(void)machine;
	if (!processes)
		return;
	/* cppcheck-suppress readdirCalled */
	while ((entry = readdir(processes)))
		if (atoi(entry->d_name))
			add_root(roots, &seen, live_thread(atoi(entry->d_name)));
	closedir(processes);
	buf_free(&seen);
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
