/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_BASE_SUGGEST_H
#define PERSIST_IO_BASE_SUGGEST_H

/*
 * "did you mean X?", to be freed; or NULL if nothing is close to @word.
 * Blanks or newlines separate the @candidates.
 */
char *suggest(const char *word, const char *candidates);

#endif
