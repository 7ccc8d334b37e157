// SPDX-License-Identifier: GPL-2.0
/* Adopts the perf descriptors of another process, which is neither stopped nor changed. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "create/takeover.h"
#include "module/device.h"
#include "module/request.h"
#include "recording/recording.h"

#define PERF_FILE "anon_inode:[perf_event]"

struct copy {
	u64 id;
	int fd;
};

static void __noreturn refuse_process(pid_t pid, int error)
{
	if (error == ESRCH || error == ENOENT)
		refuse(EXPLAINED, "", "there is no process %d; 'pgrep perf' finds a running perf", pid);
	if (is_denied(error))
		refuse(EXPLAINED, "",
		       "no permission to take the descriptors of process %d; that needs CAP_SYS_PTRACE, and kernel.yama.ptrace_scope below 3",
		       pid);
	if (error == EMFILE)
		refuse(EXPLAINED, "", "process %d has too many perf descriptors; raise 'ulimit -Hn'",
		       pid);
	refuse(EXPLAINED, "", "cannot take the descriptors of process %d: %s", pid, strerror(error));
}

static bool is_perf_link(int dir, const char *path)
{
	char target[sizeof(PERF_FILE)];

	return readlinkat(dir, path, target, sizeof(target)) == sizeof(target) - 1 &&
	       !memcmp(target, PERF_FILE, sizeof(target) - 1);
}

/* The numbers that @pid has for its perf descriptors. Returns how many. */
static size_t list_descriptors(pid_t pid, int **numbers)
{
	char *path = xasprintf("/proc/%d/fd", pid);
	DIR *dir = opendir(path);
	const struct dirent *entry;
	size_t count = 0;

	if (!dir)
		refuse_process(pid, errno);
	*numbers = NULL;
	/* cppcheck-suppress readdirCalled */
	while ((entry = readdir(dir))) {
		errno = 0;
		if (is_perf_link(dirfd(dir), entry->d_name)) {
			*numbers = xreallocarray(*numbers, count + 1, sizeof(**numbers));
			(*numbers)[count++] = atoi(entry->d_name);
		} else if (is_denied(errno)) {
			refuse_process(pid, errno);
		}
	}
	closedir(dir);
	free(path);
	return count;
}

static void __noreturn refuse_unsettled(pid_t pid)
{
	refuse(EXPLAINED, "", "process %d is opening or closing perf events; try again", pid);
}

static int compare_copies(const void *left, const void *right)
{
	const struct copy *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

/* Ids give the order in which the events were opened, and show up a dup(). */
static void copy_descriptors(struct perf_fds *set, pid_t pid, int pidfd, const int *numbers,
			     size_t count)
{
	struct copy *copies = xcalloc(count, sizeof(*copies));

	for (size_t i = 0; i < count; i++) {
		int fd = syscall(SYS_pidfd_getfd, pidfd, numbers[i], 0);
		char path[32];

		if (fd < 0 && errno != EBADF)
			refuse_process(pid, errno);
		/* The number may have gone to another file, which must not get our ioctl. */
		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
		if (!is_perf_link(AT_FDCWD, path) || ioctl(fd, PERF_EVENT_IOC_ID, &copies[i].id))
			refuse_unsettled(pid);
		copies[i].fd = fd;
	}
	qsort(copies, count, sizeof(*copies), compare_copies);
	for (size_t i = 0; i < count; i++) {
		if (i && copies[i].id == copies[i - 1].id)
			close(copies[i].fd);
		else
			perf_fds_add(set, copies[i].fd, NULL);
	}
	free(copies);
}

/*
 * perf overwrites only a ring that is mapped read-only. Nothing tells which
 * mapping is whose, but side-band rings are writable in either case.
 */
static bool keeps_oldest(pid_t pid)
{
	char *path = xasprintf("/proc/%d/maps", pid);
	char *maps = read_file(AT_FDCWD, path, NULL), *rest = maps;
	const unsigned long page_size = sysconf(_SC_PAGESIZE);
	bool keeps = true;
	const char *line;

	if (!maps)
		refuse_process(pid, errno);
	while ((line = next_line(&rest))) {
		unsigned long long start, end;
		char writable;

		if (strstr(line, " " PERF_FILE) &&
		    sscanf(line, "%llx-%llx %*c%c", &start, &end, &writable) == 3 &&
		    end - start > page_size && writable != 'w')
			keeps = false;
	}
	free(maps);
	free(path);
	return keeps;
}

static bool is_side_band(const struct source *source)
{
	return source->attr.type == PERF_TYPE_SOFTWARE && source->attr.config == PERF_COUNT_SW_DUMMY;
}

/* perf record maps its rings last. Caught before that, it would pass for perf stat. */
static void check_rings(const char *name, pid_t pid)
{
	struct recording recording;

	if (!device_try_open(&recording, name))
		die("cannot open %s/%s: %m; is devtmpfs mounted on /dev?", EVENT_DEVICES, name);
	recording_load_sources(&recording);
	for (u32 i = 0; i < recording.info.nr_sources; i++) {
		const struct source *source = recording.sources[i];

		if (source->attr.sample_period && source->ring < 0 && !is_side_band(source))
			refuse(EXPLAINED, source->name,
			       "it takes samples, but has no ring; if process %d is still starting, try again",
			       pid);
	}
	recording_close(&recording);
}

void take_over(int control, const char *name, pid_t pid)
{
	int pidfd = syscall(SYS_pidfd_open, pid, 0);
	struct perf_fds set = {};
	int *before, *after;
	size_t count;
	int error;

	if (pidfd < 0 && (errno == EINVAL || errno == ENOENT))
		refuse(EXPLAINED, "", "%d is a thread; give the Tgid in /proc/%d/status", pid, pid);
	if (pidfd < 0)
		refuse_process(pid, errno);
	count = list_descriptors(pid, &before);
	if (!count)
		refuse(EXPLAINED, "",
		       "process %d has no perf events open; give the pid of perf itself, once it has started",
		       pid);

	raise_fd_limit();
	copy_descriptors(&set, pid, pidfd, before, count);
	error = control_adopt(control, name, &set, keeps_oldest(pid));
	if (list_descriptors(pid, &after) != count || memcmp(before, after, count * sizeof(*after)))
		refuse_unsettled(pid);
	if (error)
		control_refuse(control, error);
	perf_fds_close(&set);
	check_rings(name, pid);

	free(before);
	free(after);
	close(pidfd);
}
