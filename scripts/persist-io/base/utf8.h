/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_BASE_UTF8_H
#define PERSIST_IO_BASE_UTF8_H

#include "base/util.h"

/* The length of the well-formed multibyte character at @text, or 0. */
static inline size_t decode_utf8(const u8 *text, size_t length, u32 *code)
{
	static const u32 smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	size_t size = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;

	if (text[0] < 0xc0 || text[0] > 0xf4 || size > length)
		return 0;
	*code = text[0] & (0x7f >> size);
	for (size_t i = 1; i < size; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (text[i] & 0x3f);
	}
	if (*code < smallest[size] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return size;
}

/* C1 controls, line separators, and the overrides that reorder the rest of a line. */
static inline bool is_control(u32 code)
{
	return code < 0xa0 || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

#endif
