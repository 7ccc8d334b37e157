// SPDX-License-Identifier: GPL-2.0
/* C++ names, through the demangler in GCC's libsupc++. */
#include <setjmp.h>
#include <stdlib.h>

#include "base/util.h"
#include "symbols/demangle.h"

#define MAX_NAME 4096

struct output {
	jmp_buf too_long;
	size_t length;
	char text[MAX_NAME + 1];
};

#ifdef HAVE_DEMANGLER
static void add(const char *text, size_t length, void *context)
{
	struct output *output = context;

	if (length > MAX_NAME - output->length)
		longjmp(output->too_long, 1);
	memcpy(output->text + output->length, text, length);
	output->length += length;
}

static bool expand(const char *name, struct output *output)
{
	if (setjmp(output->too_long))
		return false;
	return !__gcclibcxx_demangle_callback(name, add, output);
}
#else
static bool expand(const char *name, struct output *output)
{
	(void)name;
	(void)output;
	return false;
}
#endif

char *demangle(const char *symbol)
{
	char *name = xasprintf("%.*s", MAX_NAME, symbol);
	struct output output = {};

	if (*name)
		*strchrnul(name + 1, '@') = '\0';
	if (strncmp(name, "_Z", 2) || !expand(name, &output))
		return name;
	free(name);
	return xstrdup(output.text);
}
