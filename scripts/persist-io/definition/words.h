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

/*
 * A config or set file. Its lines end in LF or CRLF; or in CR, if it has no LF at all.
 * To start, zero it and set the first two; free @text at the end.
 */
struct lines {
	FILE *file;
	const char *label;	/* for messages */
	unsigned int number;
	bool hid_text;		/* a comment has run on past a CR, and that has been told */

	struct buf text;
	char *rest;		/* of @text, or NULL */
	const char *ends;	/* what cuts that into lines */
};

/* The next line, without its end; NULL after the last, or at an error that ferror() tells. */
char *lines_next(struct lines *lines);

#endif
