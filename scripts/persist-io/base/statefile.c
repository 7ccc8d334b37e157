// SPDX-License-Identifier: GPL-2.0
/*
 * The lock is on the file itself, so that no lock file is left behind. Each
 * replacement is locked before it takes the name.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/statefile.h"

#define FILE_MODE 0600
#define OPEN_FLAGS (O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK)

static bool has_inode(int fd, const struct stat *wanted)
{
	struct stat status;

	return !fstat(fd, &status) && status.st_dev == wanted->st_dev &&
	       status.st_ino == wanted->st_ino;
}

static void open_or_create(struct statefile *file, const char *path)
{
	struct stat status;

	file->fd = open(path, OPEN_FLAGS | O_CREAT | O_EXCL, FILE_MODE);
	file->is_new = file->fd >= 0;
	if (file->is_new)
		return;
	if (errno != EEXIST)
		die("cannot create %s: %m", path);

	/* Look first: opening a device may set it going. */
	if (stat(path, &status)) {
		if (errno == ENOENT && !lstat(path, &status))
			die("%s is a symbolic link to nothing; name the file itself", path);
		die("cannot open %s: %m", path);
	}
	if (!S_ISREG(status.st_mode))
		die("%s is not a regular file", path);
	file->fd = open(path, OPEN_FLAGS);
	if (file->fd < 0)
		die("cannot open %s: %m", path);
}

/* Returns false if the last owner replaced the file between our open and our lock. */
static bool try_open(struct statefile *file, const char *path)
{
	struct stat status;

	open_or_create(file, path);
	if (flock(file->fd, LOCK_EX | LOCK_NB)) {
		if (errno == EWOULDBLOCK)
			die("%s is in use by another process; give each its own file", path);
		die("cannot lock %s: %m", path);
	}
	file->target = realpath(path, NULL);
	if (!file->target || lstat(file->target, &status))
		die("cannot resolve %s: %m", path);
	if (S_ISREG(status.st_mode) && has_inode(file->fd, &status))
		return true;
	free(file->target);
	close(file->fd);
	return false;
}

void statefile_open(struct statefile *file, const char *path)
{
	const char *base;

	*file = (struct statefile){ .label = path };
	for (int attempt = 1; !try_open(file, path); attempt++)
		if (attempt == 100)
			die("%s keeps changing; is another process using it?", path);

	/* Always the same name, so that kills cannot pile them up. The lock covers it. */
	base = strrchr(file->target, '/') + 1;
	file->temporary = xasprintf("%.*s.%s.persist-new", (int)(base - file->target),
				    file->target, base);
}

void statefile_read(const struct statefile *file, struct buf *out, size_t limit)
{
	char block[4096];
	ssize_t got = 1;

	for (size_t done = 0; got && done < limit; done += got) {
		got = pread(file->fd, block,
			    limit - done < sizeof(block) ? limit - done : sizeof(block), done);
		if (got < 0)
			die("cannot read %s: %m", file->label);
		buf_add(out, block, got);
	}
}

static bool write_all(int fd, const struct buf *contents)
{
	for (size_t done = 0; done < contents->length;) {
		ssize_t wrote = write(fd, contents->data + done, contents->length - done);

		if (wrote < 0)
			return false;
		done += wrote;
	}
	return true;
}

/* A run as root must not take the file from its owner. Not every filesystem has owners. */
static void copy_access(int from, int to)
{
	struct stat status;

	if (!fstat(from, &status) && !fchown(to, status.st_uid, status.st_gid))
		fchmod(to, status.st_mode & 0666);
}

void statefile_replace(struct statefile *file, const struct buf *contents)
{
	int fd;

	unlink(file->temporary);
	fd = open(file->temporary, OPEN_FLAGS | O_CREAT | O_EXCL, FILE_MODE);
	if (fd < 0)
		die("cannot save %s: cannot create %s: %m", file->label, file->temporary);
	copy_access(file->fd, fd);
	if (flock(fd, LOCK_EX | LOCK_NB) || !write_all(fd, contents) || fsync(fd) ||
	    rename(file->temporary, file->target)) {
		int error = errno;

		unlink(file->temporary);
		die("cannot save %s: %s", file->label, strerror(error));
	}
	close(file->fd);
	file->fd = fd;
}

bool statefile_is(const struct statefile *file, int fd)
{
	struct stat status;

	return !fstat(fd, &status) && has_inode(file->fd, &status);
}

void statefile_close(struct statefile *file)
{
	close(file->fd);
	free(file->target);
	free(file->temporary);
}
