/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_DECODE_EXPRESSION_H
#define PERSIST_IO_DECODE_EXPRESSION_H

#include "decode/value.h"

struct tep_event;

/* Reads the arguments of a print format. Start with { at, format, texts }. */
struct parser {
	const char *at;
	const struct tep_event *format;		/* has the fields */
	struct texts *texts;
	bool failed;				/* the syntax is more than we know */
	int depth;
};

/* Passes @token, if it is next. */
bool parser_take(struct parser *parser, const char *token);

/* One string literal or several, without the quotes but with the escapes; NULL if none is next. */
const char *parse_literal(struct parser *parser);

struct value parse_expression(struct parser *parser);

#endif
