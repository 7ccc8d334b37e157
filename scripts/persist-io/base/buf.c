// SPDX-License-Identifier: GPL-2.0
/* A growing buffer, for text and binary output alike. */
#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/buf.h"

static const char hex_digits[] = "0123456789abcdef";

void buf_grow(struct buf *buf, size_t more)
{
	buf->room = 2 * (buf->length + more) + 64;
	buf->data = xreallocarray(buf->data, buf->room, 1);
}

void buf_free(struct buf *buf)
{
	free(buf->data);
	*buf = (struct buf){};
}

void buf_padded(struct buf *buf, u64 value, size_t width, char pad)
{
	char digits[20];
	size_t count = 0;

	do {
		digits[sizeof(digits) - ++count] = '0' + value % 10;
		value /= 10;
	} while (value);
	if (width > count)
		buf_fill(buf, pad, width - count);
	buf_add(buf, digits + sizeof(digits) - count, count);
}

void buf_unsigned(struct buf *buf, u64 value)
{
	buf_padded(buf, value, 0, ' ');
}

void buf_signed(struct buf *buf, s64 value)
{
	if (value < 0)
		buf_char(buf, '-');
	buf_unsigned(buf, value < 0 ? -(u64)value : (u64)value);
}

void buf_hex(struct buf *buf, u64 value)
{
	char digits[16];
	size_t count = 0;

	do {
		digits[sizeof(digits) - ++count] = hex_digits[value % 16];
		value /= 16;
	} while (value);
	buf_str(buf, "0x");
	buf_add(buf, digits + sizeof(digits) - count, count);
}

void buf_hex_bytes(struct buf *buf, const u8 *bytes, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		buf_char(buf, hex_digits[bytes[i] / 16]);
		buf_char(buf, hex_digits[bytes[i] % 16]);
	}
}

void buf_printf(struct buf *buf, const char *format, ...)
{
	va_list args;
	int length;

	va_start(args, format);
	length = vsnprintf(NULL, 0, format, args);
	va_end(args);
	if (length < 0)
		die("cannot format text: %m");

	/* buf_extend() always leaves a spare byte, which takes the NUL. */
	va_start(args, format);
	vsnprintf(buf_extend(buf, length), length + 1, format, args);
	va_end(args);
}

const char *buf_string(struct buf *buf)
{
	*buf_extend(buf, 0) = '\0';
	return buf->data;
}

void die_of_closed_pipe(void)
{
	exit(EXIT_FAILURE);
}

void buf_flush(struct buf *buf, int fd, const char *what)
{
	size_t done = 0;

	while (done < buf->length) {
		ssize_t wrote = write(fd, buf->data + done, buf->length - done);

		if (wrote >= 0) {
			done += wrote;
		} else if (errno == EAGAIN) {
			/* Whoever shares our output may have made it non-blocking. */
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		} else if (errno == EPIPE) {
			die_of_closed_pipe();
		} else if (errno != EINTR) {
			die("cannot write to %s: %m", what);
		}
	}
	buf->length = 0;
}

void buf_print(struct buf *buf)
{
	buf_flush(buf, STDOUT_FILENO, "standard output");
}
