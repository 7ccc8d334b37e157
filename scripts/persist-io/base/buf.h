/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_BASE_BUF_H
#define PERSIST_IO_BASE_BUF_H

#include "base/util.h"

/* Bytes on their way out. A zeroed one is empty. */
struct buf {
	char *data;
	size_t length;
	size_t room;
};

/* Streams are written out whenever they have gathered this much. */
#define BUF_FLUSH_SIZE (64 * 1024)

void buf_grow(struct buf *buf, size_t more);
void buf_free(struct buf *buf);

/* Adds @size bytes for the caller to fill in. */
static inline char *buf_extend(struct buf *buf, size_t size)
{
	if (buf->room - buf->length <= size)
		buf_grow(buf, size);
	buf->length += size;
	return buf->data + buf->length - size;
}

static inline void buf_add(struct buf *buf, const void *data, size_t size)
{
	memcpy(buf_extend(buf, size), data, size);
}

static inline void buf_char(struct buf *buf, char c)
{
	*buf_extend(buf, 1) = c;
}

static inline void buf_str(struct buf *buf, const char *text)
{
	buf_add(buf, text, strlen(text));
}

static inline void buf_fill(struct buf *buf, char c, size_t count)
{
	memset(buf_extend(buf, count), c, count);
}

/* Binary, in the machine's byte order. */
static inline void buf_u32(struct buf *buf, u32 value)
{
	buf_add(buf, &value, sizeof(value));
}

static inline void buf_u64(struct buf *buf, u64 value)
{
	buf_add(buf, &value, sizeof(value));
}

/* Adds zeros until the bytes from @start on are a multiple of 8. */
static inline void buf_align(struct buf *buf, size_t start)
{
	buf_fill(buf, 0, (start - buf->length) % 8);
}

/* Numbers as text, at a fraction of the cost of printf(). */
void buf_padded(struct buf *buf, u64 value, size_t width, char pad);
void buf_unsigned(struct buf *buf, u64 value);
void buf_signed(struct buf *buf, s64 value);
void buf_hex(struct buf *buf, u64 value);
void buf_hex_bytes(struct buf *buf, const u8 *bytes, size_t count);

void __printf(2, 3) buf_printf(struct buf *buf, const char *format, ...);

/* The contents as a C string, valid until the next change. */
const char *buf_string(struct buf *buf);

/* With status 1, and no message: whoever closed it, such as head, wants no more. */
void __noreturn die_of_closed_pipe(void);

/* Writes everything and empties @buf, or exits with a message that names @what. */
void buf_flush(struct buf *buf, int fd, const char *what);
void buf_print(struct buf *buf);

#endif
