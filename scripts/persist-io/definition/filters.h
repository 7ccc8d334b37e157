/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_DEFINITION_FILTERS_H
#define PERSIST_IO_DEFINITION_FILTERS_H

#include "base/buf.h"

/*
 * The expressions that a hit must all pass, each once; NULL for none. A list never
 * changes and is never freed, so the members of a glob can share one.
 */
struct filters {
	const char *last;
	const struct filters *earlier;
};

/* Each of these three returns the resulting list. None copies an expression. */
const struct filters *filters_add(const struct filters *list, const char *expression);
const struct filters *filters_merge(const struct filters *list, const struct filters *more);
const struct filters *filters_common(const struct filters *list, const struct filters *other);

/* Whatever their order. */
bool filters_same(const struct filters *a, const struct filters *b);

/* Adds " filter=(EXPR)" for each one that @except lacks. */
void filters_print(struct buf *out, const struct filters *list, const struct filters *except);

/* As one expression, to be freed; or NULL. */
char *filters_join(const struct filters *list);

/* Refuses one that would not stay a single word. What they mean is for the kernel to judge. */
void filters_check(const struct filters *list, const char *source);

#endif
