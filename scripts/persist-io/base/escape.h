/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_BASE_ESCAPE_H
#define PERSIST_IO_BASE_ESCAPE_H

#include "base/buf.h"

/* For a terminal: no control character survives, and the bytes can be recovered. */
void escape_text(struct buf *out, const char *text, size_t length);

/* A JSON string with its quotes. A byte that is not UTF-8 becomes U+FFFD. */
void escape_json(struct buf *out, const char *text, size_t length);

/* The same for a C string; NULL gives null. */
void json_string(struct buf *out, const char *text);

/* For an XML element or attribute. @text must have been through escape_text(). */
void xml_string(struct buf *out, const char *text);

/* @prefix as it is, then the number, or null if it is not known. */
static inline void json_number(struct buf *out, const char *prefix, u64 value, bool known)
{
	buf_str(out, prefix);
	if (known)
		buf_unsigned(out, value);
	else
		buf_str(out, "null");
}

static inline void text_string(struct buf *out, const char *text)
{
	escape_text(out, text, strlen(text));
}

#endif
