// SPDX-License-Identifier: GPL-2.0
/* A compact encoding of numbers and texts. Its reader trusts nothing. */
#include "base/pack.h"

void pack_number(struct buf *out, u64 number)
{
	for (; number >= 0x80; number >>= 7)
		buf_char(out, number | 0x80);
	buf_char(out, number);
}

void pack_signed(struct buf *out, s64 number)
{
	pack_number(out, number < 0 ? ~((u64)number << 1) : (u64)number << 1);
}

void pack_bytes(struct buf *out, const void *bytes, size_t length)
{
	pack_number(out, length);
	if (length)
		buf_add(out, bytes, length);
}

void pack_text(struct buf *out, const char *text)
{
	pack_bytes(out, text, text ? strlen(text) + 1 : 0);
}

void pack_group(struct buf *out, struct buf *group)
{
	pack_bytes(out, group->data, group->length);
	group->length = 0;
}

static u64 give_up(struct unpack *in)
{
	in->is_bad = true;
	in->at = in->end;
	return 0;
}

u64 unpack_number(struct unpack *in)
{
	u64 number = 0;

	for (int shift = 0; shift < 64 && in->at != in->end; shift += 7) {
		number |= (u64)(*in->at & 0x7f) << shift;
		if (*in->at++ < 0x80)
			return number;
	}
	return give_up(in);
}

s64 unpack_signed(struct unpack *in)
{
	const u64 number = unpack_number(in);

	return number & 1 ? ~(number >> 1) : number >> 1;
}

u64 unpack_at_most(struct unpack *in, u64 limit)
{
	const u64 number = unpack_number(in);

	return number <= limit ? number : give_up(in);
}

u32 unpack_count(struct unpack *in, u32 limit)
{
	const u64 count = unpack_at_most(in, limit);

	return count <= unpack_left(in) ? count : give_up(in);
}

struct unpack unpack_bytes(struct unpack *in)
{
	const u32 length = unpack_count(in, ~0U);
	const struct unpack bytes = unpack_of(in->at, length);

	in->at = bytes.end;
	return bytes;
}

const char *unpack_text_or_null(struct unpack *in)
{
	const struct unpack bytes = unpack_bytes(in);

	if (!unpack_left(&bytes))
		return NULL;
	if (!bytes.end[-1])
		return (const char *)bytes.at;
	give_up(in);
	return NULL;
}

const char *unpack_text(struct unpack *in)
{
	return unpack_text_or_null(in) ?: "";
}

const char *unpack_plain(struct unpack *in, size_t max_length)
{
	const char *text = unpack_text(in);
	size_t length = 0;

	while (text[length] >= ' ' && text[length] <= '~')
		length++;
	if (!text[length] && length <= max_length)
		return text;
	give_up(in);
	return "";
}
