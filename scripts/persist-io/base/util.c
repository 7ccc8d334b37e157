// SPDX-License-Identifier: GPL-2.0
/* Messages, allocation and whole-file reads. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/utf8.h"
#include "base/util.h"

static void (*keep_note)(void *context, const char *text);
static void *keeper;

void divert_notes(void (*keep)(void *context, const char *text), void *context)
{
	keep_note = keep;
	keeper = context;
}

/* A message may quote bad input, whose control characters must not reach a terminal. */
static void make_inert(u8 *text, size_t length)
{
	for (size_t at = 0, size; at < length; at += size ?: 1) {
		u32 code = text[at];

		size = code < 0x80 ? 1 : decode_utf8(text + at, length - at, &code);
		if (size == 1 ? iscntrl(code) : !size || is_control(code))
			memset(text + at, '?', size ?: 1);
	}
}

static void __printf(1, 0) vnote(const char *format, va_list args)
{
	char text[8192];

	vsnprintf(text, sizeof(text), format, args);
	make_inert((u8 *)text, strlen(text));
	if (keep_note)
		keep_note(keeper, text);
	else
		fprintf(stderr, "persist-ctl: %s\n", text);
}

void note(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vnote(format, args);
	va_end(args);
}

void die(const char *format, ...)
{
	va_list args;

	keep_note = NULL;
	va_start(args, format);
	vnote(format, args);
	va_end(args);
	exit(EXIT_FAILURE);
}

static void *allocated(void *memory)
{
	if (!memory)
		die("out of memory");
	return memory;
}

void *xcalloc(size_t count, size_t size)
{
	return allocated(calloc(count ? count : 1, size));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return allocated(reallocarray(old, count ? count : 1, size));
}

void *xextend(void *table, u32 *count, u32 wanted, size_t size)
{
	if (wanted <= *count)
		return table;
	table = xreallocarray(table, wanted, size);
	memset((char *)table + *count * size, 0, (wanted - *count) * size);
	*count = wanted;
	return table;
}

void *xcopy(const void *bytes, size_t size)
{
	return memcpy(xreallocarray(NULL, size, 1), bytes, size);
}

char *xstrdup(const char *text)
{
	return allocated(strdup(text));
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;
	int length;

	va_start(args, format);
	length = vasprintf(&text, format, args);
	va_end(args);
	return allocated(length < 0 ? NULL : text);
}

char *read_file(int dir, const char *path, size_t *length)
{
	int fd = openat(dir, path, O_RDONLY | O_CLOEXEC);
	size_t used = 0, room = 0;
	char *text = NULL;
	ssize_t got;
	int error;

	if (fd < 0)
		return NULL;

	/* The kernel's files do not know their size, so read to the end. */
	do {
		if (room - used < 2) {
			room = room ? 2 * room : 4096;
			text = xreallocarray(text, room, 1);
		}
		got = read(fd, text + used, room - used - 1);
		if (got > 0)
			used += got;
	} while (got > 0 || (got < 0 && errno == EINTR));

	error = errno;
	close(fd);
	if (got < 0) {
		free(text);
		errno = error;
		return NULL;
	}
	text[used] = '\0';
	if (length)
		*length = used;
	return xreallocarray(text, used + 1, 1);
}

char *next_line(char **text)
{
	char *line = *text;
	char *end;

	if (!line || !*line)
		return NULL;
	end = strchrnul(line, '\n');
	*text = *end ? end + 1 : end;
	*end = '\0';
	return line;
}

bool is_denied(int error)
{
	return error == EACCES || error == EPERM;
}
