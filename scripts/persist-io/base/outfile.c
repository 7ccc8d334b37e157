// SPDX-License-Identifier: GPL-2.0
/* Replaces a file atomically. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/outfile.h"

/* Records hold kernel addresses and other users' doings. */
#define FILE_MODE 0600
#define PUBLIC_MODE 0644
#define NAME_ATTEMPTS 100

/* The temporary file, while it has a name. Changed only with signals blocked. */
static char *temporary;

static void remove_temporary(void)
{
	if (temporary)
		unlink(temporary);
}

static void remove_and_die(int number)
{
	remove_temporary();
	signal(number, SIG_DFL);
	raise(number);
}

static void remove_at_any_exit(void)
{
	static const int fatal[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGXCPU };

	atexit(remove_temporary);

	/* What nohup made us ignore stays ignored. */
	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		if (signal(fatal[i], remove_and_die) == SIG_IGN)
			signal(fatal[i], SIG_IGN);
}

static void block_signals(sigset_t *old)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, old);
}

static char *folder_of(const char *path)
{
	char *copy = xstrdup(path);
	char *folder = xstrdup(dirname(copy));

	free(copy);
	return folder;
}

/* Creates the file under a fresh name; or, if it is open already, links it there. */
static bool claim_name(struct outfile *file, const char *name)
{
	char self[32];

	if (file->fd < 0) {
		file->fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);
		return file->fd >= 0;
	}
	snprintf(self, sizeof(self), "/proc/self/fd/%d", file->fd);
	return !linkat(AT_FDCWD, self, AT_FDCWD, name, AT_SYMLINK_FOLLOW);
}

static void name_temporary(struct outfile *file)
{
	char *folder = folder_of(file->target);
	sigset_t old;

	block_signals(&old);
	for (int attempt = 1; !temporary; attempt++) {
		char *name = xasprintf("%s/" TEMPORARY_PREFIX "%d.%d", folder, getpid(), attempt);

		if (claim_name(file, name))
			temporary = name;
		else if (errno == EEXIST && attempt < NAME_ATTEMPTS)
			free(name);
		else
			die("cannot create a file in %s: %m", folder);
	}
	sigprocmask(SIG_SETMASK, &old, NULL);
	free(folder);
}

/* A file with no name leaves nothing even after SIGKILL, but not every filesystem has those. */
static void open_temporary(struct outfile *file)
{
	char *folder = folder_of(file->target);

	remove_at_any_exit();
	if (!access("/proc/self/fd", F_OK))
		file->fd = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, FILE_MODE);
	if (file->fd < 0)
		name_temporary(file);
	free(folder);
}

/*
 * A symbolic link stays, and the file behind it is replaced. @followed is what
 * stat() found, under the kernel's rules for links in shared folders, which
 * realpath() does not know.
 */
static char *follow_links(const char *path, const struct stat *followed)
{
	char *target = realpath(path, NULL);
	struct stat found;

	if (!target || lstat(target, &found))
		die("cannot resolve %s: %m", path);
	if (found.st_dev != followed->st_dev || found.st_ino != followed->st_ino)
		die("%s changed while it was being looked up; try again", path);
	return target;
}

static void open_path(struct outfile *file, const char *path)
{
	struct stat status;

	if (stat(path, &status)) {
		if (errno != ENOENT || path[strlen(path) - 1] == '/')
			die("cannot write to %s: %m", path);
		if (!lstat(path, &status))
			die("%s is a symbolic link to nothing; name the file itself", path);
		file->target = xstrdup(path);
	} else if (S_ISREG(status.st_mode)) {
		file->target = follow_links(path, &status);
	} else if (S_ISDIR(status.st_mode) || S_ISBLK(status.st_mode)) {
		die("%s is a %s; name a file", path,
		    S_ISDIR(status.st_mode) ? "directory" : "block device");
	} else {
		file->fd = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
		if (file->fd < 0)
			die("cannot write to %s: %m", path);
		return;
	}
	open_temporary(file);
}

static void open_any(struct outfile *file, const char *path)
{
	*file = (struct outfile){ .fd = -1, .label = path };
	if (!*path)
		die("the output file's name is empty");
	if (strcmp(path, "-"))
		open_path(file, path);
	else
		*file = (struct outfile){ .fd = STDOUT_FILENO, .label = "standard output" };
}

void outfile_open_public(struct outfile *file, const char *path)
{
	open_any(file, path);

	/* Whatever the umask, since the reader is some service's user. */
	if (file->target && fchmod(file->fd, PUBLIC_MODE))
		die("cannot make %s readable: %m", file->label);
}

void outfile_open(struct outfile *file, const char *path)
{
	open_any(file, path);
	if (isatty(file->fd))
		die("%s is a terminal, and a dump is binary; name a file, or pipe it to 'perf script -i -'",
		    file->label);
}

/* The new file is in place by now, so a failure here is no reason to report one. */
static void sync_folder(const char *path)
{
	char *folder = folder_of(path);
	int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0) {
		fsync(fd);
		close(fd);
	}
	free(folder);
}

void outfile_commit(struct outfile *file)
{
	sigset_t old;

	if (file->target && fsync(file->fd))
		die("cannot write to %s: %m", file->label);
	if (file->target && !temporary)
		name_temporary(file);
	if (close(file->fd))
		die("cannot write to %s: %m", file->label);
	if (!file->target)
		return;

	block_signals(&old);
	if (rename(temporary, file->target))
		die("cannot replace %s: %m", file->label);
	free(temporary);
	temporary = NULL;
	sigprocmask(SIG_SETMASK, &old, NULL);

	sync_folder(file->target);
	free(file->target);
}
