// SPDX-License-Identifier: GPL-2.0
/* Parses the C in the arguments of a print format. */
#include <ctype.h>
#include <event-parse.h>
#include <limits.h>
#include <stdlib.h>

#include "decode/expression.h"

/* Bounds the recursion, here and in the library. */
#define MAX_DEPTH 200

/* Each operation makes a new text, which may be far longer than the operation itself. */
#define MAX_TEXTS_SIZE (16 << 20)

static struct value parse_operand(struct parser *parser);

static char peek(struct parser *parser)
{
	parser->at += strspn(parser->at, " \t\n");
	return parser->failed ? '\0' : *parser->at;
}

bool parser_take(struct parser *parser, const char *token)
{
	if (!peek(parser) || !value_of(parser->at, token))
		return false;
	parser->at += strlen(token);
	return true;
}

static void expect(struct parser *parser, const char *token)
{
	if (!parser_take(parser, token))
		parser->failed = true;
}

static const char *parse_name(struct parser *parser)
{
	const char *start;

	if (!isalpha((u8)peek(parser)) && peek(parser) != '_')
		return NULL;
	for (start = parser->at; isalnum((u8)*parser->at) || *parser->at == '_';)
		parser->at++;
	return text_of(parser->texts, "%.*s", (int)(parser->at - start), start);
}

const char *parse_literal(struct parser *parser)
{
	struct buf text = {};

	if (peek(parser) != '"')
		return NULL;
	while (parser_take(parser, "\"")) {
		const char *start = parser->at;

		while (*parser->at && *parser->at != '"')
			parser->at += parser->at[0] == '\\' && parser->at[1] ? 2 : 1;
		buf_add(&text, start, parser->at - start);
		expect(parser, "\"");
	}
	buf_string(&text);
	return texts_keep(parser->texts, text.data);
}

/* Types */

static bool is_one_of(const char *word, const char *words)
{
	size_t length = strlen(word);

	for (const char *at = words; (at = strstr(at, word)); at++)
		if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
			return true;
	return false;
}

static struct c_type type_of_field(const struct tep_format_field *field, size_t size)
{
	bool is_signed = field->flags & TEP_FIELD_IS_SIGNED;
	bool is_pointer = strchr(field->type, '*');

	if (size != 1 && size != 2 && size != 4 && size != 8)
		return (struct c_type){};
	return (struct c_type){ size, is_signed && !is_pointer, is_pointer };
}

/* The size is 0 if it is not known. */
static struct c_type type_named(const struct parser *parser, const char *name)
{
	static const struct {
		const char *names;
		struct c_type type;
	} types[] = {
		{ "u8 uint8_t", { .size = 1 } },
		{ "u16 uint16_t le16 be16 umode_t", { .size = 2 } },
		{ "u32 uint32_t uint le32 be32 gfp_t dev_t fmode_t blk_opf_t", { .size = 4 } },
		{ "u64 uint64_t le64 be64 sector_t", { .size = 8 } },
		{ "size_t ulong uintptr_t", { .size = sizeof(long) } },
		{ "s8 int8_t", { .size = 1, .is_signed = true } },
		{ "s16 int16_t", { .size = 2, .is_signed = true } },
		{ "s32 int32_t pid_t", { .size = 4, .is_signed = true } },
		{ "s64 int64_t loff_t ktime_t", { .size = 8, .is_signed = true } },
		{ "ssize_t", { .size = sizeof(long), .is_signed = true } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (is_one_of(value_of(name, "__") ?: name, types[i].names))
			return types[i].type;
	for (const struct tep_format_field *field = parser->format->format.fields; field;
	     field = field->next)
		if (!strcmp(field->type, name) && strcmp(name, "bool") &&
		    !(field->flags & TEP_FIELD_IS_ARRAY))
			return type_of_field(field, field->size);
	return (struct c_type){};
}

/* Passes a type and its closing bracket, if they are next. The size is 0 if it is not known. */
static bool parse_type(struct parser *parser, struct c_type *type)
{
	const char *start = parser->at, *word;
	bool has_sign = false, is_char = false;
	int words = 0, longs = 0;

	*type = int_type;
	for (; (word = parse_name(parser)); words++) {
		if (is_one_of(word, "signed unsigned")) {
			type->is_signed = *word == 's';
			has_sign = true;
		} else if (is_one_of(word, "char short")) {
			is_char = *word == 'c';
			type->size = is_char ? 1 : sizeof(short);
		} else if (!strcmp(word, "long")) {
			type->size = longs++ ? sizeof(long long) : sizeof(long);
		} else if (!is_one_of(word, "int const volatile")) {
			*type = type_named(parser, word);
		}
	}
	/* Its sign depends on the kernel's version and architecture. */
	if (is_char && !has_sign)
		type->size = 0;
	while (words && parser_take(parser, "*"))
		*type = (struct c_type){ .size = sizeof(long), .is_pointer = true };
	/* One unknown word in brackets is a type only if an operand follows. */
	if (words && parser_take(parser, ")") &&
	    (type->size || words > 1 || isalnum((u8)peek(parser)) ||
	     (peek(parser) && strchr("(_~", peek(parser)))))
		return true;
	parser->at = start;
	return false;
}

/* Operands */

static struct value parse_integer(struct parser *parser)
{
	bool is_decimal = *parser->at != '0';
	struct c_type type = int_type;
	char *end;
	u64 bits = strtoull(parser->at, &end, 0);

	for (int longs = 0; *end && strchr("uUlL", *end); end++)
		if (tolower(*end) == 'u')
			type.is_signed = false;
		else
			type.size = longs++ ? sizeof(long long) : sizeof(long);
	parser->at = end;
	if (bits > (is_decimal ? c_mask_of(type) - c_sign_of(type) : c_mask_of(type)))
		type.size = sizeof(u64);
	if (bits > c_mask_of(type) - c_sign_of(type))
		type.is_signed = false;
	return c_constant(parser->texts, type, bits);
}

static const struct tep_format_field *parse_field_name(struct parser *parser)
{
	const char *name = parse_name(parser);

	return name ? tep_find_any_field((struct tep_event *)parser->format, name) : NULL;
}

static struct value parse_field(struct parser *parser)
{
	const struct tep_format_field *field = parse_field_name(parser);
	struct value value = { .kind = VALUE_ARRAY };
	struct c_type type;

	if (!field || field->flags & TEP_FIELD_IS_DYNAMIC)
		return unknown;
	value.text = text_of(parser->texts, "REC->%s", field->name);
	if (parser_take(parser, "[")) {
		struct value index = parse_expression(parser);

		expect(parser, "]");
		type = type_of_field(field, field->elementsize);
		if (!index.is_constant || index.constant >= field->arraylen || !type.size)
			return unknown;
		value.text = text_of(parser->texts, "(%s[%llu])", value.text, index.constant);
		return c_number(type, value.text, type.is_signed);
	}
	type = type_of_field(field, field->size);
	if (type.size && !(field->flags & TEP_FIELD_IS_ARRAY))
		value = c_number(type, value.text, type.is_signed);
	value.field = field;
	return value;
}

/* The library would print an escape as it is written. */
static struct value parse_string(struct parser *parser)
{
	const char *text = parse_literal(parser);

	if (!text || strchr(text, '\\'))
		return unknown;
	return c_string(text_of(parser->texts, "\"%s\"", text));
}

/* After __get_ or __get_rel_, which is @prefix. */
static struct value parse_getter(struct parser *parser, const char *prefix, const char *what)
{
	const struct tep_format_field *field = parse_field_name(parser);
	const char *text;

	if (!field || !(field->flags & TEP_FIELD_IS_DYNAMIC))
		return unknown;
	/* ftrace prints the one as it does the other. */
	if (!strcmp(what, "cpumask"))
		what = "bitmask";
	if (!strcmp(what, "sockaddr"))
		what = "dynamic_array";
	text = text_of(parser->texts, "%s%s(%s)", prefix, what, field->name);
	if (is_one_of(what, "str bitmask"))
		return c_string(text);
	if (!strcmp(what, "dynamic_array"))
		return (struct value){ .kind = VALUE_ARRAY, .text = text, .field = field };
	if (!strcmp(what, "dynamic_array_len"))
		return c_number((struct c_type){ .size = sizeof(int) }, text, false);
	return unknown;
}

static struct value parse_next_argument(struct parser *parser)
{
	expect(parser, ",");
	return parse_expression(parser);
}

/* An entry whose value is not known is left out, so that its number is printed instead. */
static struct value parse_table(struct parser *parser, bool is_flags)
{
	struct value value = parse_expression(parser), result = unknown;
	struct value separator = is_flags ? parse_next_argument(parser) : c_string("");
	struct buf entries = {};
	bool has_ended = false;

	while (parser_take(parser, ",") && parser_take(parser, "{")) {
		struct value key, name;

		if (parser_take(parser, "}")) {
			has_ended = true;
			continue;
		}
		key = parse_expression(parser);
		name = parse_next_argument(parser);
		parser_take(parser, ",");
		expect(parser, "}");
		has_ended |= name.is_constant;
		/* The library takes a mask with the top bit for the name of no flags at all. */
		if (!has_ended && key.is_constant && name.kind == VALUE_STRING &&
		    *name.text == '"' && !(is_flags && key.constant & TOP_BIT))
			buf_printf(&entries, ", { %s, %s }", key.text, name.text);
	}
	if (!entries.length)
		buf_str(&entries, ", { 0, \"0x0\" }");
	if (value.kind == VALUE_NUMBER && separator.kind == VALUE_STRING)
		result = c_string(text_of(parser->texts, "%s(%s%s%s%s)",
					  is_flags ? "__print_flags" : "__print_symbolic",
					  exact_text(parser->texts, value), is_flags ? ", " : "",
					  separator.text, buf_string(&entries)));
	buf_free(&entries);
	return result;
}

/* The library trusts the count, which is often a field, so it is held to what there is. */
static struct value parse_dump(struct parser *parser, const char *name, bool has_size)
{
	struct texts *texts = parser->texts;
	struct value array = parse_expression(parser), count = parse_next_argument(parser);
	struct value size = has_size ? parse_next_argument(parser) : c_constant(texts, int_type, 1);
	const char *room, *wanted;

	if (array.kind != VALUE_ARRAY || count.kind != VALUE_NUMBER || !size.is_constant ||
	    !type_of_field(array.field, size.constant).size)
		return unknown;
	if (array.field->flags & TEP_FIELD_IS_DYNAMIC)
		room = text_of(texts, "__get_%sdynamic_array_len(%s)",
			       array.field->flags & TEP_FIELD_IS_RELATIVE ? "rel_" : "",
			       array.field->name);
	else
		room = text_of(texts, "%d", array.field->size);
	room = c_join(texts, room, "/", size.text);
	wanted = exact_text(texts, count);
	return c_string(text_of(texts, "%s(%s, (%s ? %s : %s)%s%s)", name, array.text,
				c_join(texts, wanted, "<", room), wanted, room,
				has_size ? ", " : "", has_size ? size.text : ""));
}

static struct value size_of(struct parser *parser, size_t size)
{
	static const struct c_type size_type = { .size = sizeof(long) };

	return size ? c_constant(parser->texts, size_type, size) : unknown;
}

static struct value parse_call(struct parser *parser, const char *name)
{
	struct value value = unknown;

	if (value_of(name, "__get_")) {
		const char *prefix = value_of(name, "__get_rel_") ? "__get_rel_" : "__get_";

		value = parse_getter(parser, prefix, value_of(name, prefix));
	} else if (is_one_of(name, "__print_flags __print_flags_u64")) {
		value = parse_table(parser, true);
	} else if (is_one_of(name, "__print_symbolic __print_symbolic_u64")) {
		value = parse_table(parser, false);
	} else if (is_one_of(name, "__print_hex __print_hex_str __print_array")) {
		value = parse_dump(parser, name, !strcmp(name, "__print_array"));
	} else if (!strcmp(name, "__builtin_expect")) {
		value = parse_expression(parser);
		parse_next_argument(parser);
	} else if (!strcmp(name, "sizeof")) {
		struct c_type type;

		if (parse_type(parser, &type))
			return size_of(parser, type.size);
		value = parse_expression(parser);
		if (!value.field || value.field->flags & TEP_FIELD_IS_DYNAMIC)
			value = unknown;
		else
			value = size_of(parser, value.field->size);
	} else if (peek(parser) != ')') {
		do
			parse_expression(parser);
		while (parser_take(parser, ","));
	}
	expect(parser, ")");
	return value;
}

/* After the opening bracket. */
static struct value parse_bracket(struct parser *parser)
{
	struct value value;
	struct c_type type;

	if (parser_take(parser, "REC)->"))
		return parse_field(parser);
	if (!parse_type(parser, &type)) {
		value = parse_expression(parser);
		expect(parser, ")");
		return value;
	}
	value = parse_operand(parser);
	if (type.is_pointer && value.kind != VALUE_NUMBER)
		return value;
	/* Subsystems have types of their own for flags, and any type holds a small constant. */
	if (!type.size)
		return value.is_constant && value.constant <= INT_MAX ? value : unknown;
	return c_convert(parser->texts, value, type);
}

/* The unary operators can all be put this way. */
static struct value operate_on_next(struct parser *parser, int left, enum c_operator op)
{
	return c_operate(parser->texts, c_constant(parser->texts, int_type, left), op,
			 parse_operand(parser));
}

static struct value parse_bare_operand(struct parser *parser)
{
	const char *name;

	if (parser_take(parser, "("))
		return parse_bracket(parser);
	if (parser_take(parser, "-"))
		return operate_on_next(parser, 0, OP_SUB);
	if (parser_take(parser, "~"))
		return operate_on_next(parser, -1, OP_SUB);
	if (parser_take(parser, "!"))
		return operate_on_next(parser, 0, OP_EQ);
	if (parser_take(parser, "&")) {
		struct value value = parse_operand(parser);

		if (!value.field)
			return unknown;
		return (struct value){ .kind = VALUE_ARRAY, .text = value.text,
				       .field = value.field };
	}
	if (parser_take(parser, "REC->"))
		return parse_field(parser);
	if (isdigit((u8)peek(parser)))
		return parse_integer(parser);
	if (peek(parser) == '"')
		return parse_string(parser);
	name = parse_name(parser);
	if (!name)
		parser->failed = true;
	else if (parser_take(parser, "("))
		return parse_call(parser, name);
	else if (is_one_of(name, "false true"))
		return c_constant(parser->texts, int_type, *name == 't');
	return unknown;
}

static struct value parse_operand(struct parser *parser)
{
	struct value value;

	parser->failed |= ++parser->depth > MAX_DEPTH;
	value = parse_bare_operand(parser);
	parser->depth--;
	parser->failed |= parser->texts->size > MAX_TEXTS_SIZE;
	return parser->failed ? unknown : value;
}

static struct value parse_operations(struct parser *parser, int least_precedence)
{
	struct value left = parse_operand(parser);

	while (peek(parser)) {
		size_t op = 0;

		while (op < NR_OPERATORS && !value_of(parser->at, c_operators[op].text))
			op++;
		if (op == NR_OPERATORS || c_operators[op].precedence < least_precedence)
			break;
		expect(parser, c_operators[op].text);
		left = c_operate(parser->texts, left, op,
				 parse_operations(parser, c_operators[op].precedence + 1));
	}
	return left;
}

struct value parse_expression(struct parser *parser)
{
	struct value value = parse_operations(parser, 0), if_true;

	if (!parser_take(parser, "?"))
		return value;
	parser->failed |= ++parser->depth > MAX_DEPTH;
	if_true = parse_expression(parser);
	expect(parser, ":");
	value = c_choose(parser->texts, value, if_true, parse_expression(parser));
	parser->depth--;
	return value;
}
