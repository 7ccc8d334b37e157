/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_BASE_PACK_H
#define PERSIST_IO_BASE_PACK_H

#include "base/buf.h"

/* Numbers and texts as bytes, for what is stored. docs/api/dumps.md has the encoding. */
void pack_number(struct buf *out, u64 number);
void pack_signed(struct buf *out, s64 number);
void pack_text(struct buf *out, const char *text);	/* may be NULL */
void pack_bytes(struct buf *out, const void *bytes, size_t length);

/* Packs @group as bytes, and empties it. A later release may add to the end of a group. */
void pack_group(struct buf *out, struct buf *group);

/* What is not there reads as 0 or empty, and sets @is_bad: so one check at the end is enough. */
struct unpack {
	const u8 *at;
	const u8 *end;
	bool is_bad;
};

static inline struct unpack unpack_of(const void *bytes, size_t length)
{
	return (struct unpack){ bytes, length ? (const u8 *)bytes + length : bytes, false };
}

static inline size_t unpack_left(const struct unpack *in)
{
	return in->end - in->at;
}

u64 unpack_number(struct unpack *in);
s64 unpack_signed(struct unpack *in);
u64 unpack_at_most(struct unpack *in, u64 limit);

/* How many things follow. Each takes a byte at least, so a short input cannot ask for much. */
u32 unpack_count(struct unpack *in, u32 limit);

/* These point into the input. Only the first may give NULL. */
const char *unpack_text_or_null(struct unpack *in);
const char *unpack_text(struct unpack *in);
struct unpack unpack_bytes(struct unpack *in);

/* A text that may be printed as it is: all of it is ASCII, and none a control character. */
const char *unpack_plain(struct unpack *in, size_t max_length);

#endif
