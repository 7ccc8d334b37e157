// SPDX-License-Identifier: GPL-2.0
/* Changes texts: names get what would harm a terminal or a parser, and formats new arguments. */
#include <ctype.h>

#include "fuzz-saved.h"

#define PRINT_FORMAT "\nprint fmt: "
#define MAX_NAMES 64

static const char *const harmful[] = {
	"\033[2J", "\r", PLANTED_LINE, PLANTED_TAG, "]]>" PLANTED_TAG, "\"", "\\", "\"}", "%s%n",
	"\x9b", "\xc2\x9b", "\xff", "\xe2\x80\xae", "\xed\xa0\x80", "\xe2\x82", "\a", ";", " ", "&", "/../",
};

const char *some_harm(void)
{
	return PICK(harmful);
}

/* Over some text that is there, if there is any. */
void plant_text(u8 *bytes, size_t length)
{
	const char *text = PICK(harmful);
	const size_t size = strlen(text);

	for (size_t tries = 0, at = below(length + 1); tries < length; tries++, at = (at + 1) % length) {
		if (at + size > length || at + 3 > length || !isalpha(bytes[at]) ||
		    !isalpha(bytes[at + 1]) || !isalpha(bytes[at + 2]))
			continue;
		memcpy(bytes + at, text, size);
		return;
	}
}

struct names {
	char each[MAX_NAMES][64];
	u32 count;
};

static void find_fields(struct names *names, const char *format)
{
	*names = (struct names){ .each = { "none" }, .count = 1 };
	for (const char *end = format; names->count < MAX_NAMES && (end = strstr(end + 1, ";\toffset"));) {
		const char *start = end, *stop;

		if (end[-1] == ']')
			while (start > format && *start != '[')
				start--;
		for (stop = start; start > format && (isalnum((u8)start[-1]) || start[-1] == '_');)
			start--;
		if (stop - start < (int)sizeof(*names->each))
			memcpy(names->each[names->count++], start, stop - start);
	}
}

/* In a rule, E is an expression, F a field's name, N a number, O an operator and T a type. */
static void add_expression(struct buf *out, const struct names *names, int depth)
{
	static const char *const leaves[] = {
		"R->F", "R->F", "R->F", "R->F", "N", "R->F[N]", "&R->F", "__get_str(F)",
		"__get_rel_str(F)", "__get_bitmask(F)", "__get_cpumask(F)", "__get_dynamic_array(F)",
		"__get_dynamic_array_len(F)", "__get_rel_dynamic_array(F)", "\"text\"", "sizeof(R->F)",
	};
	static const char *const rules[] = {
		"(E O E)", "E O E", "(E O N)", "(E ? E : E)", "(T)E", "-E", "~E", "!E",
		"__print_flags(E, \"|\", { E, \"a\" }, { N, \"b\" })", "__print_flags(E, E, { N, E })",
		"__print_symbolic(E, { E, \"a\" }, { N / N, \"b\" })", "__print_hex(E, E)",
		"__print_hex_str(E, E)", "__print_array(E, E, N)", "__print_array(E, E, 8)", "unknown(E)",
	};
	static const char *const operators[] = {
		"/", "%", "/", "<<", ">>", "+", "-", "*", "&", "|", "^", "<", "==", "&&",
	};
	static const char *const types[] = { "u8", "int", "long", "char *", "void *", "s16", "u64" };

	for (const char *at = depth && one_in(2) ? PICK(rules) : PICK(leaves); *at; at++) {
		if (*at == 'E')
			add_expression(out, names, depth - 1);
		else if (*at == 'R')
			buf_str(out, "REC");
		else if (*at == 'F')
			buf_str(out, names->each[below(names->count)]);
		else if (*at == 'N')
			buf_unsigned(out, odd_number());
		else if (*at == 'O')
			buf_str(out, PICK(operators));
		else if (*at == 'T')
			buf_str(out, PICK(types));
		else
			buf_char(out, *at);
	}
}

static void repeat(struct buf *out, const char *text, u32 count)
{
	while (count--)
		buf_str(out, text);
}

/* Deep or long enough to exhaust a stack, or memory if each level doubles the text. */
static void add_monster(struct buf *out)
{
	static const char *const shapes[][2] = {
		{ "(", ")" }, { "", " ^ REC->common_pid" }, { "REC->common_pid ^ (", ")" },
		{ "REC->common_pid ? 1 : ", "" }, { "(", " / 3)" }, { "-", "" },
		{ "__print_symbolic(", ", { 1, \"a\" })" }, { "(int)(u8)", "" },
	};
	const u32 shape = below(COUNT_OF(shapes)), count = 1 << below(14);

	repeat(out, shapes[shape][0], count);
	buf_str(out, "REC->common_pid");
	repeat(out, shapes[shape][1], count);
}

static void add_print_format(struct buf *out, const struct names *names)
{
	static const char *const widths[] = {
		"", "", "", "", "", "", "*", ".*", "*.*", "-*", "08", "999", "2000000000", ".2000000000", "#",
	};
	static const char *const letters[] = {
		"s", "s", "s", "s", "s", "d", "d", "llu", "llx", "hhd", "zu", "Ld", "c", "n", "f", "p", "ps",
		"pS", "pM", "pI4", "pI6c", "pISpc", "pIS", "pU", "ph", "phN", "pb", "ls", "%",
	};
	struct buf arguments = {};

	buf_char(out, '"');
	for (int left = one_in(4) ? 3 : 1; left--;) {
		const char *width = PICK(widths);

		buf_printf(out, "%s%%%s%s ", one_in(8) ? PICK(harmful) : "", width, PICK(letters));
		for (const char *star = width; star; star = strchr(star, '*'), star = star ? star + 1 : NULL) {
			buf_str(&arguments, ", ");
			if (one_in(20))
				add_monster(&arguments);
			else
				add_expression(&arguments, names, below(4));
		}
	}
	buf_printf(out, "\"%s\n", buf_string(&arguments));
	buf_free(&arguments);
}

/* Another place or size for a field, or another type. */
static void change_field(struct buf *text)
{
	static const char *const keys[] = { "offset:", "size:", "field:", "[", "ID: " };
	static const char *const types[] = {
		"__data_loc char[] ", "__rel_loc char[] ", "__data_loc u8[] ", "__data_loc ", "const char * ",
		"char ", "u8 ",
	};
	const char *key = PICK(keys), *start = buf_string(text);
	const char *at = strstr(start + below(strcspn(start, "\"") + 1), key);
	struct buf with = {};

	if (!at)
		return;
	at += strlen(key);
	if (*key == 'f')
		buf_str(&with, PICK(types));
	else
		buf_unsigned(&with, one_in(2) ? below(70) : odd_number());
	splice_bytes(text, at - start, strspn(at, "0123456789"), with.data, with.length);
	buf_free(&with);
}

static void mutate_format(struct buf *text)
{
	const char *print;
	struct names names;

	while (one_in(2))
		change_field(text);
	print = strstr(buf_string(text), PRINT_FORMAT);
	if (!print || one_in(5))
		return;
	find_fields(&names, text->data);
	text->length = print - text->data + strlen(PRINT_FORMAT);
	add_print_format(text, &names);
}

void mutate_text(struct buf *text)
{
	static const char *const words[] = { "(", ")", "REC->", "[", "]", "\nprint fmt: ", "/ 0", NULL };
	static struct text small;

	if (value_of(buf_string(text), "name: ") && !one_in(4)) {
		mutate_format(text);
	} else if (one_in(2)) {
		const char *planted = PICK(harmful);

		splice_bytes(text, one_in(2) ? text->length : below(text->length + 1), 0, planted,
			     strlen(planted));
	} else {
		text_set(&small, text->data);
		mutate(&small, words);
		text->length = 0;
		buf_str(text, small.bytes);
	}
}
