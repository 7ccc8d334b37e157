/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_BASE_REFUSAL_H
#define PERSIST_IO_BASE_REFUSAL_H

#include "base/util.h"

/* For refuse(): the cause has its own remedy, and needs no other. */
#define EXPLAINED 0

struct refusal {
	int error;		/* an errno, or EXPLAINED */
	char word[1024];	/* what is at fault; may be empty */
	char cause[4096];
	char excerpt[160];	/* of a text with a fault inside it, such as a filter; or empty */
	int column;		/* of that fault in @excerpt */
};

/* Abandons the innermost attempt(). Outside any, it exits with the word and the cause. */
void __noreturn __printf(3, 4) refuse(int error, const char *word, const char *format, ...);

/* The same, for a fault at byte @at of @text. */
void __noreturn __printf(5, 6) refuse_at(int error, const char *word, const char *text, size_t at,
					 const char *format, ...);

/*
 * Returns false, and fills in @why, if @work is refused. Descriptors that @work
 * has opened by then stay open, so a caller that goes on must be able to find them.
 */
bool attempt(void (*work)(void *context), void *context, struct refusal *why);

/* "WORD: CAUSE; REMEDY", to be freed. @word may be empty, and @remedy NULL. */
char *refusal_text(const char *word, const char *cause, const char *remedy);

/* Follows the message about @why: notes its excerpt, if any, with a caret under the fault. */
void refusal_note_place(const struct refusal *why, const char *prefix);

#endif
