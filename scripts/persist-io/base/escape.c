// SPDX-License-Identifier: GPL-2.0
/* Names and strings are whatever bytes a traced process chose. Keep them inert. */
#include "base/escape.h"
#include "base/utf8.h"

static size_t plain_prefix(const u8 *text, size_t length, char quote)
{
	size_t i = 0;

	while (i < length && text[i] >= ' ' && text[i] < 0x7f && text[i] != '\\' &&
	       text[i] != quote)
		i++;
	return i;
}

/* Escapes one character, and returns how many bytes it had. */
static size_t escape_one(struct buf *out, const u8 *text, size_t length, bool json)
{
	u32 code = text[0];
	size_t size = code < 0x80 ? 1 : decode_utf8(text, length, &code);

	if (size == 1 && (code == '\\' || code == '"'))
		buf_printf(out, "\\%c", text[0]);
	else if (size == 1 && code == '\n')
		buf_str(out, "\\n");
	else if (size == 1 && code == '\t')
		buf_str(out, "\\t");
	else if (size && !is_control(code))
		buf_add(out, text, size);
	else if (json)
		buf_printf(out, "\\u%04x", size ? code : 0xfffd);
	else
		for (size_t i = 0; i < (size ? size : 1); i++)
			buf_printf(out, "\\x%02x", text[i]);
	return size ? size : 1;
}

static void escape(struct buf *out, const u8 *text, size_t length, bool json)
{
	while (length) {
		size_t done = plain_prefix(text, length, json ? '"' : '\\');

		buf_add(out, text, done);
		if (done < length)
			done += escape_one(out, text + done, length - done, json);
		text += done;
		length -= done;
	}
}

void escape_text(struct buf *out, const char *text, size_t length)
{
	escape(out, (const u8 *)text, length, false);
}

void escape_json(struct buf *out, const char *text, size_t length)
{
	buf_char(out, '"');
	escape(out, (const u8 *)text, length, true);
	buf_char(out, '"');
}

/* XML has no way to write U+FFFE and U+FFFF, not even as references. */
static bool is_noncharacter(const char *text)
{
	return !strncmp(text, "\xef\xbf\xbe", 3) || !strncmp(text, "\xef\xbf\xbf", 3);
}

void xml_string(struct buf *out, const char *text)
{
	for (; *text; text++) {
		if (strchr("&<>\"'", *text)) {
			buf_printf(out, "&#%d;", *text);
		} else if (is_noncharacter(text)) {
			buf_printf(out, "\\xef\\xbf\\x%02x", (u8)text[2]);
			text += 2;
		} else {
			buf_char(out, *text);
		}
	}
}
