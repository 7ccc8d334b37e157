// SPDX-License-Identifier: GPL-2.0
/* The tokens of a filter. */
#include "filter/parser.h"

int persistent_scan_refuse(struct persistent_parser *parser, const char *at, const char *fmt, ...)
{
	va_list args;

	parser->fault->at = at - parser->text;
	va_start(args, fmt);
	vsnprintf(parser->fault->cause, sizeof(parser->fault->cause), fmt, args);
	va_end(args);
	return -EINVAL;
}

void persistent_scan_blanks(struct persistent_parser *parser)
{
	while (isascii(*parser->at) && isspace(*parser->at))
		parser->at++;
}

bool persistent_scan_token(struct persistent_parser *parser, const char *token)
{
	size_t length = strlen(token);

	if (strncmp(parser->at, token, length))
		return false;
	parser->at += length;
	return true;
}

size_t persistent_scan_name(struct persistent_parser *parser)
{
	const char *start = parser->at;

	while (isascii(*parser->at) && (isalnum(*parser->at) || *parser->at == '_'))
		parser->at++;
	return parser->at - start;
}

/* Too much for any base, if it is no digit. */
static unsigned int digit_value(char c)
{
	if (isdigit(c))
		return c - '0';
	return isxdigit(c) ? tolower(c) - 'a' + 10 : 16;
}

/* As in C, but with no suffix. */
int persistent_scan_number(struct persistent_parser *parser, bool is_signed, u64 *value)
{
	const char *start = parser->at;
	bool negative = persistent_scan_token(parser, "-");
	u64 most = is_signed ? (~0ULL >> 1) + negative : ~0ULL;
	unsigned int base = *parser->at == '0' ? 8 : 10;
	const char *digit;

	if (negative && !is_signed)
		return persistent_scan_refuse(parser, start,
					      "the field is unsigned; give a negative value in hex");
	if (persistent_scan_token(parser, "0x") || persistent_scan_token(parser, "0X"))
		base = 16;
	digit = parser->at;
	if (!persistent_scan_name(parser))
		return persistent_scan_refuse(parser, digit, "expected a digit");

	for (*value = 0; digit < parser->at; digit++) {
		unsigned int next = digit_value(*digit);

		if (next >= base)
			return persistent_scan_refuse(parser, digit,
						      "not a digit of a number in base %u", base);
		if (*value > (most - next) / base)
			return persistent_scan_refuse(parser, start,
						      "the number does not fit in 64 %s bits",
						      is_signed ? "signed" : "unsigned");
		*value = *value * base + next;
	}
	if (negative)
		*value = -*value;
	return 0;
}
