// SPDX-License-Identifier: GPL-2.0
/* The one writer of JSON. */
#include "base/escape.h"
#include "base/json.h"

void json_quote(struct buf *quoted, const char *text)
{
	escape_json(quoted, text, strlen(text));
}

void json_text(struct json *json, const char *key, const char *text, size_t length)
{
	json_begin_value(json, key);
	escape_json(json->out, text, length);
}

void json_hex(struct json *json, const char *key, u64 value)
{
	json_begin_value(json, key);
	buf_char(json->out, '"');
	buf_hex(json->out, value);
	buf_char(json->out, '"');
}

void json_hex_bytes(struct json *json, const char *key, const u8 *bytes, size_t count)
{
	json_begin_value(json, key);
	buf_char(json->out, '"');
	buf_hex_bytes(json->out, bytes, count);
	buf_char(json->out, '"');
}

void json_thousandths(struct json *json, const char *key, u64 value)
{
	json_number(json, key, value / 1000);
	buf_char(json->out, '.');
	buf_padded(json->out, value % 1000, 3, '0');
}

void json_members(struct json *json, const struct buf *members)
{
	if (members->length)
		json_quoted(json, NULL, members);
}

void json_next_line(struct json *json)
{
	json_begin_value(json, NULL);
	buf_char(json->out, '\n');
	json->needs_comma = false;
}
