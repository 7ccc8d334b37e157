/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_BASE_JSON_H
#define PERSIST_IO_BASE_JSON_H

#include "base/buf.h"

/*
 * Writes JSON, and places every quote and comma. Start with { out }; @out may be
 * flushed at any time.
 *
 * Each @key is one of the program's own words, which need no escaping. It is NULL
 * in an array, at the top, and after json_quoted_key(). Much of this is inline so
 * that a key's length is known when it is compiled: show writes millions.
 */
struct json {
	struct buf *out;
	bool needs_comma;
};

static inline void json_begin_value(struct json *json, const char *key)
{
	size_t length = key ? strlen(key) : 0;
	char *at = buf_extend(json->out, json->needs_comma + (key ? length + 3 : 0));

	if (json->needs_comma)
		*at++ = ',';
	json->needs_comma = true;
	if (!key)
		return;
	*at = '"';
	memcpy(at + 1, key, length);
	memcpy(at + 1 + length, "\":", 2);
}

static inline void json_object(struct json *json, const char *key)
{
	json_begin_value(json, key);
	buf_char(json->out, '{');
	json->needs_comma = false;
}

static inline void json_end_object(struct json *json)
{
	buf_char(json->out, '}');
	json->needs_comma = true;
}

static inline void json_array(struct json *json, const char *key)
{
	json_begin_value(json, key);
	buf_char(json->out, '[');
	json->needs_comma = false;
}

static inline void json_end_array(struct json *json)
{
	buf_char(json->out, ']');
	json->needs_comma = true;
}

static inline void json_null(struct json *json, const char *key)
{
	json_begin_value(json, key);
	buf_str(json->out, "null");
}

static inline void json_bool(struct json *json, const char *key, bool value)
{
	json_begin_value(json, key);
	buf_str(json->out, value ? "true" : "false");
}

/* The number, or null if it is not known. */
static inline void json_known(struct json *json, const char *key, u64 value, bool known)
{
	json_begin_value(json, key);
	if (known)
		buf_unsigned(json->out, value);
	else
		buf_str(json->out, "null");
}

static inline void json_number(struct json *json, const char *key, u64 value)
{
	json_known(json, key, value, true);
}

/* A text that recurs is escaped once, by json_quote(), and then given to these two. */
void json_quote(struct buf *quoted, const char *text);

static inline void json_quoted(struct json *json, const char *key, const struct buf *quoted)
{
	json_begin_value(json, key);
	buf_add(json->out, quoted->data, quoted->length);
}

static inline void json_quoted_key(struct json *json, const struct buf *quoted)
{
	json_quoted(json, NULL, quoted);
	buf_char(json->out, ':');
	json->needs_comma = false;
}

/* Any bytes; one that is not UTF-8 becomes U+FFFD. */
void json_text(struct json *json, const char *key, const char *text, size_t length);

/* The same for a C string; NULL gives null. */
static inline void json_string(struct json *json, const char *key, const char *text)
{
	json_begin_value(json, key);
	if (text)
		json_quote(json->out, text);
	else
		buf_str(json->out, "null");
}

/* As a string, since many readers of JSON would round an address or a register. */
void json_hex(struct json *json, const char *key, u64 value);
void json_hex_bytes(struct json *json, const char *key, const u8 *bytes, size_t count);

/* @value / 1000, exactly. */
void json_thousandths(struct json *json, const char *key, u64 value);

/* Adds the members that another writer has gathered in @members, outside any object. */
void json_members(struct json *json, const struct buf *members);

/* Starts a new line for the array's next element. */
void json_next_line(struct json *json);

#endif
