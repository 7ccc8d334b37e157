/* SPDX-License-Identifier: GPL-2.0 */
/* Random filters, from the choices of lib/fuzz.h. */
#ifndef TEST_EXPRESSION_H
#define TEST_EXPRESSION_H

#include "lib/fuzz.h"

/* A set of hits has a bit for each. */
typedef uint64_t (*add_comparison_fn)(struct text *text);

void __attribute__((format(printf, 2, 3))) text_printf(struct text *text, const char *format, ...);

/* Each call of @add gives the hits that pass its comparison. Returns those that pass the whole. */
uint64_t add_expression(struct text *text, add_comparison_fn add);

/* "FIELD RELATION ", with or without the blanks. */
void add_left_side(struct text *text, const char *field, const char *relation);
/* In any base. */
void add_number(struct text *text, uint64_t number, bool is_signed);
void add_quoted(struct text *text, const char *string);

/* Small, or near the limit of some size. */
uint64_t some_number(void);
/* Of so few letters that patterns often match. */
void some_string(char *string, size_t size);

#endif
