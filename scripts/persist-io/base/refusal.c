// SPDX-License-Identifier: GPL-2.0
/*
 * Only the command knows what a refusal means: a source to skip, one bad line
 * of many, or the end. So it goes straight there, from however deep it is found.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/refusal.h"

struct landing {
	jmp_buf place;
};

static struct landing *innermost;
static struct refusal latest;

void refuse(int error, const char *word, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(latest.cause, sizeof(latest.cause), format, args);
	va_end(args);
	snprintf(latest.word, sizeof(latest.word), "%s", word);
	latest.error = error;
	if (innermost)
		longjmp(innermost->place, 1);
	die("%s", refusal_text(latest.word, latest.cause, NULL));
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
