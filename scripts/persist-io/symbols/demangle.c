// SPDX-License-Identifier: GPL-2.0
/* The names of C++ and Rust, through libiberty. */
#include <setjmp.h>
#include <stdlib.h>

/* Or else libiberty.h has a declaration of its own, which clashes. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#undef ARRAY_SIZE

#include "base/util.h"
#include "symbols/demangle.h"

/* Those with a callback can be stopped: a short name can stand for gigabytes. */
typedef int demangler(const char *name, int options, demangle_callbackref add, void *context);

struct output {
	jmp_buf too_long;
	size_t length;
	size_t calls;
	char text[MAX_NAME + 1];
};

static void add(const char *text, size_t length, void *context)
{
	struct output *output = context;

	if (length > MAX_NAME - output->length || ++output->calls > 2 * MAX_NAME)
		longjmp(output->too_long, 1);
	memcpy(output->text + output->length, text, length);
	output->length += length;
}

static bool expand(demangler *engine, const char *name, struct output *output)
{
	output->length = 0;
	output->calls = 0;
	if (setjmp(output->too_long))
		return false;
	return engine(name, DMGL_PARAMS | DMGL_ANSI, add, output) && output->length;
}

char *demangle(const char *symbol)
{
	char *name = xasprintf("%.*s", MAX_NAME, symbol);
	struct output output;

	if (*name)
		*strchrnul(name + 1, '@') = '\0';
	/* Rust's older names are valid C++ too, which would show their hash and escapes. */
	if (!expand(rust_demangle_callback, name, &output) &&
	    (strncmp(name, "_Z", 2) || !expand(cplus_demangle_v3_callback, name, &output)))
		return name;
	free(name);
	return xasprintf("%.*s", (int)output.length, output.text);
}
