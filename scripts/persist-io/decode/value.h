/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_DECODE_VALUE_H
#define PERSIST_IO_DECODE_VALUE_H

#include "base/buf.h"

#define TOP_BIT (1ULL << 63)

struct tep_format_field;

enum value_kind {
	VALUE_UNKNOWN,		/* only the kernel could work it out */
	VALUE_NUMBER,
	VALUE_STRING,
	VALUE_ARRAY,		/* a field, or the data that one locates */
};

struct c_type {
	u8 size;
	bool is_signed;
	bool is_pointer;
};

/* A C expression, and @text that libtraceevent reads as one operand with the same value. */
struct value {
	enum value_kind kind;
	const char *text;
	const struct tep_format_field *field;	/* if it is just that */

	/* For a number: */
	struct c_type type;
	bool is_constant;
	bool is_loose;		/* @text is right only in the low bytes, those of its type */
	u64 constant;		/* extended to 64 bits, as @text is unless it is loose */
};

enum c_operator {
	OP_OR, OP_AND, OP_EQ, OP_NE, OP_SHL, OP_SHR, OP_LE, OP_GE, OP_LT, OP_GT,
	OP_BIT_OR, OP_XOR, OP_BIT_AND, OP_ADD, OP_SUB, OP_MUL, OP_DIV, OP_MOD,
	NR_OPERATORS
};

struct operator_syntax {
	const char *text;
	int precedence;
};

extern const struct operator_syntax c_operators[NR_OPERATORS];

static const struct c_type int_type = { .size = sizeof(int), .is_signed = true };
static const struct value unknown;

/* Owns the texts of values. A zeroed one is empty. */
struct texts {
	struct buf pointers;
	size_t size;		/* of them all */
};

const char *texts_keep(struct texts *texts, char *text);
void texts_free(struct texts *texts);

#define text_of(texts, ...) texts_keep(texts, xasprintf(__VA_ARGS__))

/* All of a type's bits, and its sign bit if it has one. */
u64 c_mask_of(struct c_type type);
u64 c_sign_of(struct c_type type);

struct value c_constant(struct texts *texts, struct c_type type, u64 bits);
struct value c_number(struct c_type type, const char *text, bool is_loose);
struct value c_string(const char *text);

/* A cast, an operation, ?: and what %s does. Each is unknown unless it is sure to be right. */
struct value c_convert(struct texts *texts, struct value value, struct c_type type);
struct value c_operate(struct texts *texts, struct value a, enum c_operator op, struct value b);
struct value c_choose(struct texts *texts, struct value test, struct value a, struct value b);
struct value c_as_string(struct value value);

/* The text of a number, right in all 64 bits; and that of an unsigned operation on two such. */
const char *exact_text(struct texts *texts, struct value value);
const char *c_join(struct texts *texts, const char *left, const char *op, const char *right);

#endif
