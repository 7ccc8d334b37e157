// SPDX-License-Identifier: GPL-2.0
/*
 * Only the command knows what a refusal means: a source to skip, one bad line
 * of many, or the end. So it goes straight there, from however deep it is found.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/refusal.h"

/* Bytes of a long text that are shown on each side of its fault. */
#define AROUND 60

struct landing {
	jmp_buf place;
};

static struct landing *innermost;
static struct refusal latest;

static void __noreturn land(int error, const char *word)
{
	snprintf(latest.word, sizeof(latest.word), "%s", word);
	latest.error = error;
	if (innermost)
		longjmp(innermost->place, 1);
	note("%s", refusal_text(latest.word, latest.cause, NULL));
	refusal_note_place(&latest, "");
	exit(EXIT_FAILURE);
}

void refuse(int error, const char *word, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(latest.cause, sizeof(latest.cause), format, args);
	va_end(args);
	*latest.excerpt = '\0';
	land(error, word);
}

void refuse_at(int error, const char *word, const char *text, size_t at, const char *format, ...)
{
	const size_t skip = at > AROUND ? at - AROUND : 0, shown = at - skip + AROUND;
	va_list args;

	va_start(args, format);
	vsnprintf(latest.cause, sizeof(latest.cause), format, args);
	va_end(args);
	snprintf(latest.excerpt, sizeof(latest.excerpt), "%s%.*s%s", skip ? "..." : "", (int)shown,
		 text + skip, strlen(text + skip) > shown ? "..." : "");
	/* Only in ASCII is each byte sure to take one column. */
	for (char *c = latest.excerpt; *c; c++)
		if ((u8)*c < ' ' || (u8)*c > '~')
			*c = *c == '\t' ? ' ' : '?';
	latest.column = at - skip + (skip ? strlen("...") : 0);
	land(error, word);
}

void refusal_note_place(const struct refusal *why, const char *prefix)
{
	if (!*why->excerpt)
		return;
	note("%s  %s", prefix, why->excerpt);
	note("%s  %*s^", prefix, why->column, "");
}

bool attempt(void (*work)(void *context), void *context, struct refusal *why)
{
	struct landing *const outer = innermost;
	struct landing here;

	if (setjmp(here.place)) {
		innermost = outer;
		*why = latest;
		return false;
	}
	innermost = &here;
	work(context);
	innermost = outer;
	return true;
}

char *refusal_text(const char *word, const char *cause, const char *remedy)
{
	return xasprintf("%s%s%s%s%s", word, *word ? ": " : "", cause, remedy ? "; " : "",
			 remedy ?: "");
}
