// SPDX-License-Identifier: GPL-2.0
/*
 * Restates the values and operations of C in the small part that libtraceevent gets right.
 *
 * The library takes a & (b | c) for (a & b) | c, and a - b - c for a - (b - c). It has no
 * types, so nothing is negative or wraps at 32 bits. It takes an unknown name for zero,
 * and divides without looking at the divisor. So constants are worked out here, each
 * operation gets its own brackets, and signs are spelled out in unsigned arithmetic.
 */
#include <event-parse.h>
#include <stdlib.h>

#include "decode/value.h"

/* Some operations repeat an operand, so a short format could make a text of any length. */
#define MAX_TEXT 4096

const char *texts_keep(struct texts *texts, char *text)
{
	buf_add(&texts->pointers, &text, sizeof(text));
	texts->size += strlen(text);
	return text;
}

void texts_free(struct texts *texts)
{
	for (size_t i = 0; i < texts->pointers.length / sizeof(char *); i++)
		free(((char **)texts->pointers.data)[i]);
	buf_free(&texts->pointers);
}

/* Numbers */

u64 c_mask_of(struct c_type type)
{
	return ~0ULL >> (64 - 8 * type.size);
}

u64 c_sign_of(struct c_type type)
{
	return type.is_signed ? 1ULL << (8 * type.size - 1) : 0;
}

struct value c_constant(struct texts *texts, struct c_type type, u64 bits)
{
	bits = ((bits + c_sign_of(type)) & c_mask_of(type)) - c_sign_of(type);
	return (struct value){
		.kind = VALUE_NUMBER,
		.text = text_of(texts, "0x%llx", bits),
		.type = type,
		.is_constant = true,
		.constant = bits,
	};
}

struct value c_number(struct c_type type, const char *text, bool is_loose)
{
	if (strlen(text) > MAX_TEXT)
		return unknown;
	return (struct value){
		.kind = VALUE_NUMBER,
		.text = text,
		.type = type,
		.is_loose = is_loose && type.size < sizeof(u64),
	};
}

/* Only a cast keeps the library from taking a right operand apart. */
const char *c_join(struct texts *texts, const char *left, const char *op, const char *right)
{
	return text_of(texts, "(%s %s %s%s)", left, op, *right == '(' ? "(u64)" : "", right);
}

static const char *join_bits(struct texts *texts, const char *left, const char *op, u64 right)
{
	return text_of(texts, "(%s %s 0x%llx)", left, op, right);
}

const char *exact_text(struct texts *texts, struct value value)
{
	u64 sign = c_sign_of(value.type);
	const char *text = value.text;

	if (!value.is_loose)
		return text;
	if (sign)
		text = join_bits(texts, text, "+", sign);
	text = join_bits(texts, text, "&", c_mask_of(value.type));
	return sign ? join_bits(texts, text, "-", sign) : text;
}

struct value c_convert(struct texts *texts, struct value value, struct c_type type)
{
	struct c_type from = value.type;

	if (value.kind != VALUE_NUMBER)
		return unknown;
	if (value.is_constant)
		return c_constant(texts, type, value.constant);
	if (type.size > from.size)
		return c_number(type, exact_text(texts, value), from.is_signed && !type.is_signed);
	return c_number(type, value.text, value.is_loose || type.size < from.size ||
					  type.is_signed != from.is_signed);
}

static struct c_type promoted(struct c_type type)
{
	return type.size < sizeof(int) ? int_type : type;
}

static struct c_type common_type(struct c_type a, struct c_type b)
{
	a = promoted(a);
	b = promoted(b);
	if (a.size != b.size)
		return a.size > b.size ? a : b;
	return a.is_signed ? b : a;
}

/* Operators */

/* Each comes before those that it starts with. */
const struct operator_syntax c_operators[NR_OPERATORS] = {
	[OP_OR] = { "||", 1 }, [OP_AND] = { "&&", 2 }, [OP_EQ] = { "==", 6 }, [OP_NE] = { "!=", 6 },
	[OP_SHL] = { "<<", 8 }, [OP_SHR] = { ">>", 8 }, [OP_LE] = { "<=", 7 },
	[OP_GE] = { ">=", 7 }, [OP_LT] = { "<", 7 }, [OP_GT] = { ">", 7 },
	[OP_BIT_OR] = { "|", 3 }, [OP_XOR] = { "^", 4 }, [OP_BIT_AND] = { "&", 5 },
	[OP_ADD] = { "+", 9 }, [OP_SUB] = { "-", 9 }, [OP_MUL] = { "*", 10 },
	[OP_DIV] = { "/", 10 }, [OP_MOD] = { "%", 10 },
};

static bool gives_truth(enum c_operator op)
{
	return op <= OP_GT && op != OP_SHL && op != OP_SHR;
}

/* A divisor is positive, and a shift is within the type. */
static u64 fold(enum c_operator op, u64 a, u64 b, bool is_signed)
{
	int order = a == b ? 0 : (is_signed ? (s64)a < (s64)b : a < b) ? -1 : 1;

	switch (op) {
	case OP_OR:
		return a || b;
	case OP_AND:
		return a && b;
	case OP_EQ:
	case OP_NE:
		return !order == (op == OP_EQ);
	case OP_LT:
	case OP_GE:
		return (order < 0) == (op == OP_LT);
	case OP_GT:
	case OP_LE:
		return (order > 0) == (op == OP_GT);
	case OP_SHL:
		return a << b;
	case OP_SHR:
		return is_signed ? (u64)((s64)a >> b) : a >> b;
	case OP_BIT_OR:
		return a | b;
	case OP_XOR:
		return a ^ b;
	case OP_BIT_AND:
		return a & b;
	case OP_ADD:
		return a + b;
	case OP_SUB:
		return a - b;
	case OP_MUL:
		return a * b;
	case OP_DIV:
		return is_signed ? (u64)((s64)a / (s64)b) : a / b;
	default:
		return is_signed ? (u64)((s64)a % (s64)b) : a % b;
	}
}

/* For the operators whose unsigned form gives another result. */
static const char *join_signed(struct texts *texts, const char *left, enum c_operator op,
			       struct value right)
{
	const char *sign = c_operators[op].text, *raised = join_bits(texts, left, "+", TOP_BIT);
	const char *if_negative;

	if (op == OP_SHR)
		return join_bits(texts, c_join(texts, raised, sign, right.text), "-",
				 TOP_BIT >> right.constant);
	if (gives_truth(op))
		return c_join(texts, raised, sign,
			      join_bits(texts, exact_text(texts, right), "+", TOP_BIT));
	if_negative = c_join(texts, c_join(texts, "0", "-", left), sign, right.text);
	return text_of(texts, "(%s ? %s : %s)", join_bits(texts, left, "&", TOP_BIT),
		       c_join(texts, "0", "-", if_negative), c_join(texts, left, sign, right.text));
}

struct value c_operate(struct texts *texts, struct value a, enum c_operator op, struct value b)
{
	bool is_shift = op == OP_SHL || op == OP_SHR, is_division = op == OP_DIV || op == OP_MOD;
	const char *sign = c_operators[op].text;
	struct c_type type, result;

	if (a.kind != VALUE_NUMBER || b.kind != VALUE_NUMBER)
		return unknown;
	/* It would take the size of what is pointed to. */
	if ((a.type.is_pointer || b.type.is_pointer) && !gives_truth(op))
		return unknown;
	type = is_shift ? promoted(a.type) : common_type(a.type, b.type);
	result = gives_truth(op) ? int_type : type;
	a = c_convert(texts, a, type);
	b = c_convert(texts, b, is_shift ? promoted(b.type) : type);
	if (a.kind != VALUE_NUMBER || b.kind != VALUE_NUMBER ||
	    (is_division && (!b.is_constant || (s64)b.constant <= 0)) ||
	    (is_shift && b.is_constant && b.constant >= 8U * type.size))
		return unknown;
	if (a.is_constant && b.is_constant)
		return c_constant(texts, result, fold(op, a.constant, b.constant, type.is_signed));

	switch (op) {
	case OP_XOR:
		return c_number(result, c_join(texts, c_join(texts, a.text, "|", b.text), "-",
					       c_join(texts, a.text, "&", b.text)), true);
	case OP_ADD:
	case OP_SUB:
	case OP_MUL:
		return c_number(result, c_join(texts, a.text, sign, b.text), true);
	case OP_SHL:
		return c_number(result, c_join(texts, a.text, sign, exact_text(texts, b)), true);
	case OP_BIT_AND:
		if (b.is_constant && (s64)b.constant >= 0)
			return c_number(result, c_join(texts, a.text, sign, b.text), false);
		/* fall through */
	case OP_BIT_OR:
		return c_number(result, c_join(texts, a.text, sign, b.text),
				a.is_loose || b.is_loose);
	default:
		break;
	}
	if (!type.is_signed || op <= OP_NE)
		return c_number(result, c_join(texts, exact_text(texts, a), sign,
					       exact_text(texts, b)), false);
	if (is_shift && !b.is_constant)
		return unknown;
	return c_number(result, join_signed(texts, exact_text(texts, a), op, b), false);
}

/* Strings and choices */

struct value c_string(const char *text)
{
	return (struct value){ .kind = VALUE_STRING, .text = text };
}

struct value c_as_string(struct value value)
{
	if (value.kind == VALUE_STRING)
		return value;
	if (value.is_constant && !value.constant)
		return c_string("\"(null)\"");
	/* The library looks a pointer up among the kernel's strings, or else prints the address. */
	if (value.field && !(value.field->flags & TEP_FIELD_IS_DYNAMIC) &&
	    (value.kind == VALUE_ARRAY ? value.field->flags & TEP_FIELD_IS_ARRAY :
					 value.type.size == sizeof(long)))
		return c_string(value.text);
	return unknown;
}

struct value c_choose(struct texts *texts, struct value test, struct value a, struct value b)
{
	const char *text;

	if (a.kind == VALUE_NUMBER && b.kind == VALUE_NUMBER) {
		struct c_type type = common_type(a.type, b.type);

		a = c_convert(texts, a, type);
		b = c_convert(texts, b, type);
	} else {
		a = c_as_string(a);
		b = c_as_string(b);
	}
	if (test.kind != VALUE_NUMBER || a.kind == VALUE_UNKNOWN || b.kind == VALUE_UNKNOWN)
		return unknown;
	if (test.is_constant)
		return test.constant ? a : b;
	text = text_of(texts, "(%s ? %s : %s)", exact_text(texts, test), a.text, b.text);
	if (a.kind == VALUE_STRING)
		return c_string(text);
	return c_number(a.type, text, a.is_loose || b.is_loose);
}
