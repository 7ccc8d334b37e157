/* SPDX-License-Identifier: GPL-2.0 */
/* Shared by the parts of the parser: parse.c uses compare.c, which uses field.c and scan.c. */
#ifndef _PERSISTENT_FILTER_PARSER_H
#define _PERSISTENT_FILTER_PARSER_H

#include "filter/program.h"

/**
 * struct persistent_parser - an expression that is being read
 * @text: all of it
 * @at: the next byte
 * @fields: what it may name
 * @filter: the result
 * @pool: what is still free after the steps of @filter; aligned for a long
 * @fault: for a refusal
 */
struct persistent_parser {
	const char *text;
	const char *at;
	const struct persistent_fields *fields;
	struct persistent_filter *filter;
	void *pool;
	struct persistent_filter_fault *fault;
};

/* A field, or what a filter may name like one. */
struct persistent_variable {
	const char *name;
	enum persistent_operand operand;
	unsigned int offset;
	unsigned int size;
	bool is_signed;
};

/* Returns -EINVAL. */
__printf(3, 4)
int persistent_scan_refuse(struct persistent_parser *parser, const char *at, const char *fmt, ...);
void persistent_scan_blanks(struct persistent_parser *parser);
/* Passes over @token, if that comes next. */
bool persistent_scan_token(struct persistent_parser *parser, const char *token);
/* Passes over letters, digits and underscores, and returns how many. */
size_t persistent_scan_name(struct persistent_parser *parser);
int persistent_scan_number(struct persistent_parser *parser, bool is_signed, u64 *value);

int persistent_parse_field(struct persistent_parser *parser, struct persistent_variable *variable);
/* Fills in all but @step->next. Flips *@negated if the step asks the opposite of the text. */
int persistent_parse_comparison(struct persistent_parser *parser, struct persistent_step *step,
				bool *negated);

#endif /* _PERSISTENT_FILTER_PARSER_H */
