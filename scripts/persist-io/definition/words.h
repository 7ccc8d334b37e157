/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_DEFINITION_WORDS_H
#define PERSIST_IO_DEFINITION_WORDS_H

#include <stdio.h>

#include "base/buf.h"

/* As in the module. */
#define SEPARATORS " \t\r\n,"

/*
 * Cuts the next word off *@rest, in place. NULL after the last. Round brackets, double
 * quotes and a PMU's slashes hold a word together; one that lacks its mate takes the line.
 */
char *next_word(char **rest);

/* The same for a list on the command line. Only commas separate, and a word may be empty. */
char *next_listed(char **rest);

/* Whether next_word() would take all of @text as one word. */
bool is_one_word(const char *text);

/* False for a word with such a bracket, quote or slash; the second refuses it. */
bool is_closed(const char *word);
void check_closed(const char *word);

/* In what is to go between brackets: a bracket or quote that has no mate, or NULL. */
const char *find_unmatched(const char *text);

/* The first '#' that nothing holds inside a word, or the end of @line. */
char *find_comment(char *line);

/* Drops a path's double quotes, in place. */
char *unquote(char *path);
/* Adds a path, in double quotes if it needs them. It must have none of its own, and no LF. */
void add_path(struct buf *out, const char *path);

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
