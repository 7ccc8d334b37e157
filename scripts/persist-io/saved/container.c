// SPDX-License-Identifier: GPL-2.0
/* Opens a perf.data file, and reads bytes from it. Not mapped: a file that shrank would kill us. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/counts.h"
#include "saved/container.h"

#define FIRST_WINDOW (8 * 1024)
#define LARGE_WINDOW (128 * 1024)

/* A file is opened more than once. */
static struct counts complaints;

void saved_complain(const char *path, const char *format, ...)
{
	char text[1024], *whole;
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	whole = xasprintf("%s %s", path, text);
	if (!counts_get(&complaints, 0, 0, whole)->value++)
		note("%s", whole);
	free(whole);
}

bool saved_has_complained(void)
{
	return complaints.length;
}

/* A reader goes over a file more than once, and starts with its end. */
static int spool(int from, const char *path)
{
	const char *folder = getenv("TMPDIR") ?: "/tmp";
	const int to = open(folder, O_RDWR | O_TMPFILE | O_CLOEXEC, 0600);
	struct buf piece = {};
	ssize_t got;

	if (to < 0)
		die("cannot keep a copy of %s in %s: %m; set TMPDIR", path, folder);
	do {
		got = read(from, buf_extend(&piece, LARGE_WINDOW), LARGE_WINDOW);
		if (got < 0)
			die("cannot read %s: %m", path);
		piece.length = got;
		buf_flush(&piece, to, folder);
	} while (got);
	buf_free(&piece);
	return to;
}

/* A stream can be read only once, so its copy is kept. */
static int open_stream(const char *path)
{
	static struct copy {
		char *path;
		int fd;
	} *copies;
	static u32 count;
	int fd;

	for (u32 i = 0; i < count; i++)
		if (!strcmp(copies[i].path, path))
			return dup(copies[i].fd);
	fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
	if (fd < 0)
		return -1;
	if (isatty(fd))
		die("standard input is a terminal; name a file, or use a pipe");
	copies = xextend(copies, &count, count + 1, sizeof(*copies));
	copies[count - 1] = (struct copy){ xstrdup(path), spool(fd, path) };
	close(fd);
	return dup(copies[count - 1].fd);
}

static bool open_file(struct container *file, const char *path)
{
	const bool is_input = !strcmp(path, "-");
	struct stat status = {};

	if (!is_input && !stat(path, &status) && !S_ISREG(status.st_mode) &&
	    !S_ISFIFO(status.st_mode)) {
		saved_complain(path, "is not a recording: it is no regular file");
		return false;
	}
	file->fd = is_input || S_ISFIFO(status.st_mode) ? open_stream(path) :
		   open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	if (file->fd < 0 || fstat(file->fd, &status)) {
		saved_complain(file->path, "cannot be read: %m%s",
			       errno == EACCES ? "; a dump is its owner's alone until 'chmod a+r'" : "");
		return false;
	}
	file->size = status.st_size;
	file->modified = status.st_mtim.tv_sec * NSEC_PER_SEC + status.st_mtim.tv_nsec;
	return true;
}

const u8 *container_bytes(struct container *file, u64 at, size_t length)
{
	struct buf *window = &file->window;
	size_t wanted = window->length && at >= file->window_at &&
			at - file->window_at <= window->length ? LARGE_WINDOW : FIRST_WINDOW;

	if (at > file->size || length > file->size - at)
		return NULL;
	if (window->data && at >= file->window_at && at - file->window_at + length <= window->length)
		return (const u8 *)window->data + (at - file->window_at);

	if (wanted < length)
		wanted = length;
	window->length = 0;
	buf_extend(window, wanted);
	file->window_at = at;
	for (window->length = 0; window->length < length;) {
		const ssize_t got = pread(file->fd, window->data + window->length,
					  wanted - window->length, at + window->length);

		if (got < 0)
			saved_complain(file->path, "cannot be read at byte %llu: %m", at);
		if (got <= 0) {
			file->size = at + window->length;
			return NULL;
		}
		window->length += got;
	}
	return (const u8 *)window->data;
}

bool container_copy(struct container *file, u64 at, void *to, size_t length)
{
	const u8 *bytes = container_bytes(file, at, length);

	if (bytes)
		memcpy(to, bytes, length);
	return bytes;
}

static const char *other_kind(struct container *file)
{
	static const struct {
		const char *start;
		const char *what;
	} kinds[] = {
		{ "\x1f\x8b", "it is compressed with gzip; unpack it first" },
		{ "\x28\xb5\x2f\xfd", "it is compressed with zstd; unpack it first" },
		{ "\3757zXZ", "it is compressed with xz; unpack it first" },
		{ "BZh", "it is compressed with bzip2; unpack it first" },
		{ "PK\x03\x04", "it is a zip file; unpack it first" },
		{ "2ELIFREP", "it is from a big-endian machine, which these tools cannot read" },
		{ "PERFFILE", "it has the format of perf before 3.4" },
		{ "\x17\x08\x44tracing", "it is trace-cmd's" },
	};

	if (!file->size)
		return "it is empty";
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		const u8 *bytes = container_bytes(file, 0, strlen(kinds[i].start));

		if (bytes && !memcmp(bytes, kinds[i].start, strlen(kinds[i].start)))
			return kinds[i].what;
	}
	return "it does not start as perf.data does";
}

static bool read_header(struct container *file)
{
	struct file_header *header = &file->header;
	const struct section *data = &header->data;

	if (!container_copy(file, 0, header, sizeof(header->magic)) || header->magic != PERF_MAGIC) {
		saved_complain(file->path, "is not a recording: %s", other_kind(file));
		return false;
	}
	file->is_pipe = container_copy(file, 0, header, PIPE_HEADER_SIZE) &&
			header->size == PIPE_HEADER_SIZE;
	file->start = PIPE_HEADER_SIZE;
	file->end = file->size;
	if (file->is_pipe)
		return true;
	if (!container_copy(file, 0, header, sizeof(*header)) || data->offset > file->size) {
		saved_complain(file->path, "is cut short or damaged: it ends before its first record");
		return false;
	}
	if (header->size != sizeof(*header) || data->offset < sizeof(*header)) {
		saved_complain(file->path, "is damaged: its header makes no sense");
		return false;
	}
	/* perf record writes the size last, so it is 0 if that was killed. */
	file->start = data->offset;
	file->is_cut = !data->size || data->size > file->size - data->offset;
	if (!file->is_cut)
		file->end = data->offset + data->size;
	return true;
}

bool container_open(struct container *file, const char *path)
{
	*file = (struct container){ .path = strcmp(path, "-") ? path : "standard input", .fd = -1 };
	if (open_file(file, path) && read_header(file))
		return true;
	container_close(file);
	return false;
}

bool container_has_its_features(struct container *file)
{
	const int count = __builtin_popcountll(file->header.features[0]);
	struct section last;

	return !count || (container_copy(file, file->end + (count - 1) * sizeof(last), &last, sizeof(last)) &&
			  last.offset <= file->size && last.size <= file->size - last.offset);
}

bool container_reopen(struct container *file, const char *path)
{
	const u64 size = file->size, modified = file->modified;

	if (!open_file(file, path))
		return false;
	if (file->size == size && file->modified == modified)
		return true;
	saved_complain(file->path, "has changed while it was being read, and is left out");
	container_close(file);
	return false;
}

void container_close(struct container *file)
{
	if (file->fd >= 0)
		close(file->fd);
	file->fd = -1;
	buf_free(&file->window);
}
