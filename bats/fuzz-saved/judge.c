// SPDX-License-Identifier: GPL-2.0
/* Checks that text stayed text. It shares no code with what wrote it. */
#include <ctype.h>
#include <wchar.h>

#include "fuzz-saved.h"

#define DIGITS "0123456789"
#define MAX_DEPTH 64

/* The locale is C.UTF-8. */
static const char *judge_characters(const char *bytes, size_t length)
{
	mbstate_t state = {};
	wchar_t code;

	for (size_t at = 0, size; at < length; at += size) {
		code = (u8)bytes[at];
		size = code < 0x80 ? 1 : mbrtowc(&code, bytes + at, length - at, &state);
		if (size > 4 || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
			return "bytes that are not UTF-8";
		if ((code < ' ' && code != '\n' && code != '\t') || (code >= 0x7f && code < 0xa0) ||
		    code == 0x202e)
			return "a control character";
	}
	return strstr(bytes, PLANTED_LINE) ? "a line that a name began" : NULL;
}

static bool take(const char **at, const char *token)
{
	*at += strspn(*at, " \t\n");
	if (strncmp(*at, token, strlen(token)))
		return false;
	*at += strlen(token);
	return true;
}

static bool take_digits(const char **at)
{
	const size_t length = strspn(*at, DIGITS);

	*at += length;
	return length;
}

static bool take_number(const char **at)
{
	*at += **at == '-';
	if (**at == '0')
		++*at;
	else if (!take_digits(at))
		return false;
	if (**at == '.') {
		++*at;
		if (!take_digits(at))
			return false;
	}
	if (tolower((u8)**at) != 'e')
		return true;
	*at += 1 + ((*at)[1] == '-' || (*at)[1] == '+');
	return take_digits(at);
}

static bool take_string(const char **at)
{
	if (!take(at, "\""))
		return false;
	for (; **at != '"'; ++*at) {
		if ((u8)**at < ' ')
			return false;
		if (**at != '\\')
			continue;
		++*at;
		if (**at == 'u' ? strspn(*at + 1, DIGITS "abcdefABCDEF") < 4 :
				  !**at || !strchr("\"\\/bfnrt", **at))
			return false;
	}
	++*at;
	return true;
}

static bool take_value(const char **at, int depth)
{
	const bool is_object = take(at, "{");

	if (!is_object && !take(at, "["))
		return **at == '"' ? take_string(at) :
		       take(at, "true") || take(at, "false") || take(at, "null") || take_number(at);
	if (take(at, is_object ? "}" : "]"))
		return true;
	do {
		if (depth > MAX_DEPTH || (is_object && !(take_string(at) && take(at, ":"))) ||
		    !take_value(at, depth + 1))
			return false;
	} while (take(at, ","));
	return take(at, is_object ? "}" : "]");
}

static bool is_json(const char *at, bool is_many)
{
	do {
		if (!take_value(&at, 0) || !take(&at, ""))
			return false;
	} while (is_many && *at);
	return !*at;
}

const char *judge_output(const char *bytes, size_t length, enum output form)
{
	const char *fault;

	if (form == OUTPUT_BINARY || !length)
		return NULL;
	fault = judge_characters(bytes, length);
	if (fault || form == OUTPUT_TEXT)
		return fault;
	if (form == OUTPUT_SVG)
		return strstr(bytes, PLANTED_TAG) ? "a tag that a name had" : NULL;
	return is_json(bytes, form == OUTPUT_JSON_LINES) ? NULL : "invalid JSON";
}

const char *judge_messages(const char *bytes, size_t length)
{
	for (const char *line = bytes; *line; line = strchrnul(line, '\n'), line += !!*line)
		if (!value_of(line, "persist-ctl: "))
			return "a line on stderr that is no message of ours";
	return judge_characters(bytes, length);
}
