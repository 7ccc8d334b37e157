/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_BASE_ESCAPE_H
#define PERSIST_IO_BASE_ESCAPE_H

#include "base/buf.h"

/* For a terminal: no control character survives, and the bytes can be recovered. */
void escape_text(struct buf *out, const char *text, size_t length);

/* A JSON string with its quotes, for base/json.c. */
void escape_json(struct buf *out, const char *text, size_t length);

/* For an XML element or attribute. @text must have been through escape_text(). */
void xml_string(struct buf *out, const char *text);

static inline void text_string(struct buf *out, const char *text)
{
	escape_text(out, text, strlen(text));
}

#endif
