/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_DEFINITION_WORDS_H
#define PERSIST_IO_DEFINITION_WORDS_H

#include <stdio.h>

#include "base/buf.h"

/* As in the module. */
#define SEPARATORS " \t\r\n,"

/* Cuts the next word off *@rest, in place. NULL after the last. */
char *next_word(char **rest);

/* The same for a list on the command line. Only commas separate, and a word may be empty. */
char *next_listed(char **rest);

/* A config or set file. To start, zero it and set @file; free @text at the end. */
struct lines {
	FILE *file;
	struct buf text;
	unsigned int number;
	bool after_cr;
};

/* The next line, without its end; NULL after the last, or at an error that ferror() tells. */
char *lines_next(struct lines *lines);

#endif
