// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "lib/expression.h"

void text_printf(struct text *text, const char *format, ...)
{
	char piece[512];
	va_list args;

	va_start(args, format);
	vsnprintf(piece, sizeof(piece), format, args);
	va_end(args);
	text_add(text, piece);
}

static void add_token(struct text *text, const char *token)
{
	static const char * const blanks[] = { "", "", " ", " ", " \t" };

	text_add(text, PICK(blanks));
	text_add(text, token);
	text_add(text, PICK(blanks));
}

/* With at most @count comparisons. */
static uint64_t add_operands(struct text *text, add_comparison_fn add, unsigned int count)
{
	uint64_t any = 0, all = ~0ULL;

	for (;;) {
		unsigned int inner = one_in(3) ? 1 + below(count) : 0;
		uint64_t flip = 0;

		for (; one_in(4); flip = ~flip)
			add_token(text, "!");
		if (inner) {
			add_token(text, "(");
			all &= add_operands(text, add, inner) ^ flip;
			add_token(text, ")");
		} else {
			all &= add(text) ^ flip;
		}

		count -= inner ?: 1;
		if (!count)
			return any | all;
		if (one_in(2)) {
			add_token(text, "&&");
		} else {
			add_token(text, "||");
			any |= all;
			all = ~0ULL;
		}
	}
}

uint64_t add_expression(struct text *text, add_comparison_fn add)
{
	return add_operands(text, add, 1 + below(one_in(2) ? 2 : 10));
}

void add_left_side(struct text *text, const char *field, const char *relation)
{
	text_add(text, field);
	add_token(text, relation);
}

void add_number(struct text *text, uint64_t number, bool is_signed)
{
	if (is_signed && (int64_t)number < 0) {
		text_add(text, "-");
		number = -number;
	}
	if (one_in(2))
		text_printf(text, "%" PRIu64, number);
	else if (one_in(4) && number < 1ULL << 32)
		text_printf(text, "0%" PRIo64, number);
	else
		text_printf(text, one_in(2) ? "0x%" PRIx64 : "0X%" PRIX64, number);
}

void add_quoted(struct text *text, const char *string)
{
	text_printf(text, one_in(2) ? "'%s'" : "\"%s\"", string);
}

uint64_t some_number(void)
{
	static const unsigned int bits[] = { 7, 8, 15, 16, 31, 32, 63 };
	uint64_t number = one_in(2) ? below(9) : (1ULL << PICK(bits)) - 1;

	number += below(2);
	return one_in(4) ? -number : number;
}

void some_string(char *string, size_t size)
{
	static const char letters[] = "aaaaaaaabbbbbbbb1*]-!\\[ )";
	size_t length = below(one_in(8) ? size : 4);

	for (size_t i = 0; i < length; i++)
		string[i] = letters[below(sizeof(letters) - 1)];
	string[length] = '\0';
}
