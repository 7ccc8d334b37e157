/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_REPORT_PROTOBUF_H
#define PERSIST_IO_REPORT_PROTOBUF_H

#include "base/buf.h"

/* The two kinds of field that protocol buffers need for pprof: numbers, and counted bytes. */
enum { WIRE_VARINT = 0, WIRE_BYTES = 2 };

static inline void pb_varint(struct buf *out, u64 value)
{
	for (; value >= 0x80; value >>= 7)
		buf_char(out, value | 0x80);
	buf_char(out, value);
}

/* A field that is absent reads as 0. */
static inline void pb_number(struct buf *out, u32 field, u64 value)
{
	if (!value)
		return;
	pb_varint(out, field << 3 | WIRE_VARINT);
	pb_varint(out, value);
}

/* A message, a string or packed numbers, which it takes out of @contents. */
static inline void pb_move(struct buf *out, u32 field, struct buf *contents)
{
	pb_varint(out, field << 3 | WIRE_BYTES);
	pb_varint(out, contents->length);
	if (contents->length)
		buf_add(out, contents->data, contents->length);
	contents->length = 0;
}

#endif
