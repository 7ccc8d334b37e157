// SPDX-License-Identifier: GPL-2.0
/* Holds each conversion of a print format, with its argument, to what libtraceevent can do. */
#include <ctype.h>
#include <event-parse.h>

#include "decode/expression.h"
#include "decode/print_format.h"
#include "decode/vet.h"

struct restating {
	struct parser parser;
	struct buf *out;
	struct buf arguments;
};

static struct value next_argument(struct restating *state)
{
	if (!parser_take(&state->parser, ","))
		return (struct value){};
	return parse_expression(&state->parser);
}

static bool add_argument(struct restating *state, const char *text)
{
	buf_printf(&state->arguments, ", %s", text);
	return true;
}

/* The library cuts the value down to the @size of the conversion. */
static bool add_number(struct restating *state, size_t size)
{
	struct value value = next_argument(state);

	return value.kind == VALUE_NUMBER &&
	       add_argument(state, size <= value.type.size ? value.text :
						exact_text(state->parser.texts, value));
}

/* The argument of a *. Only a width can make a text longer than what the record has. */
static bool add_star(struct restating *state, bool is_width)
{
	struct texts *texts = state->parser.texts;
	struct value value;
	const char *fits;

	if (!is_width)
		return add_number(state, sizeof(int));
	value = c_convert(texts, next_argument(state), int_type);
	if (value.kind != VALUE_NUMBER)
		return false;
	if (value.is_constant)
		return value.constant + MAX_WIDTH <= 2 * MAX_WIDTH && add_argument(state, value.text);
	value.text = exact_text(texts, value);
	fits = c_join(texts, value.text, "<=", text_of(texts, "%d", MAX_WIDTH));
	return add_argument(state, text_of(texts, "(%s ? %s : 0)", fits, value.text));
}

/* @form is what follows %p, such as I4. */
static bool add_pointer(struct restating *state, const char *form, size_t length)
{
	enum { ADDRESS = 0, ANY_ARRAY = -1, DYNAMIC_ARRAY = -2 };
	static const struct {
		const char *form;
		int takes;	/* or else a field of this size */
	} forms[] = {
		{ "s", ADDRESS }, { "S", ADDRESS }, { "M", 6 }, { "m", 6 }, { "MR", 6 },
		{ "I4", 4 }, { "I6", 16 }, { "I6c", 16 }, { "U", 16 }, { "Ub", 16 }, { "UB", 16 },
		{ "Ul", 16 }, { "UL", 16 }, { "IS", ANY_ARRAY }, { "ISc", ANY_ARRAY },
		{ "ISp", ANY_ARRAY }, { "ISpc", ANY_ARRAY }, { "h", DYNAMIC_ARRAY },
		{ "hC", DYNAMIC_ARRAY }, { "hD", DYNAMIC_ARRAY }, { "hN", DYNAMIC_ARRAY },
	};

	/* These differ only in whether the kernel hides the address. */
	if (!length || (length == 1 && strchr("xK", *form)))
		return add_number(state, sizeof(long));
	buf_add(state->out, form, length);
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		int takes = forms[i].takes;
		struct value value;

		if (strlen(forms[i].form) != length || strncmp(form, forms[i].form, length))
			continue;
		if (takes == ADDRESS)
			return add_number(state, sizeof(long));
		value = next_argument(state);
		if (value.kind != VALUE_ARRAY)
			return false;
		if (value.field->flags & TEP_FIELD_IS_DYNAMIC)
			return takes < 0 && add_argument(state, value.text);
		return (takes == ANY_ARRAY || takes == value.field->size) &&
		       add_argument(state, value.text);
	}
	return false;
}

/* Passes the conversion at *@at. */
static bool add_conversion(struct restating *state, const char **at)
{
	const char *start = *at, *width = start + 1;
	const char *size = width + strspn(width, "#-.*0123456789");
	const char *letter = size + strspn(size, "hlLz");
	const char *star = memchr(width, '*', size - width);
	struct value value;

	if (!*letter || !vet_conversion(width, letter))
		return false;
	*at = letter + 1;
	buf_add(state->out, start, *at - start);
	if (*letter == '%')
		return letter == width;
	if (star && (memchr(star + 1, '*', size - star - 1) ||
		     !add_star(state, !(*letter == 's' && star[-1] == '.') && !value_of(letter, "ph"))))
		return false;
	if (strchr("diuxXo", *letter))
		return add_number(state, strchr("lLz", *size) ? sizeof(u64) : sizeof(int));
	if (letter != size)
		return false;
	if (*letter == 'p') {
		while (isalnum((u8)**at))
			++*at;
		return add_pointer(state, letter + 1, *at - letter - 1);
	}
	value = c_as_string(next_argument(state));
	return *letter == 's' && value.kind == VALUE_STRING && add_argument(state, value.text);
}

bool print_format_restate(struct buf *out, const char *print, const struct tep_event *format)
{
	struct texts texts = {};
	struct restating state = {
		.parser = { .at = print, .format = format, .texts = &texts },
		.out = out,
	};
	const char *at = parse_literal(&state.parser);
	bool is_right = at;

	buf_char(out, '"');
	while (is_right && *at) {
		if (*at == '%')
			is_right = add_conversion(&state, &at);
		else
			buf_char(out, *at++);
	}
	buf_printf(out, "\"%s\n", buf_string(&state.arguments));
	/* Whatever is left over may have belonged to the last argument. */
	is_right = is_right && !state.parser.failed &&
		   !state.parser.at[strspn(state.parser.at, " \t\n")];
	buf_free(&state.arguments);
	texts_free(&texts);
	return is_right;
}
