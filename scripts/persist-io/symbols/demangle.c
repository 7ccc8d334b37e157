// SPDX-License-Identifier: GPL-2.0
/* The names of C++ and Rust, through libiberty. */
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>

/* Or else libiberty.h has a declaration of its own, which clashes. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#undef ARRAY_SIZE

#include "base/util.h"
#include "symbols/demangle.h"

/*
 * Microseconds of CPU time for one name; a real one takes a few. Some made-up ones
 * keep libiberty busy for years with no output. After so many of those, each gets less.
 */
#define PATIENCE 200000
#define LAST_PATIENCE 10000
#define MANY_OVERRUNS 5

/* Those with a callback can be stopped: a short name can stand for gigabytes. */
typedef int demangler(const char *name, int options, demangle_callbackref add, void *context);

struct output {
	size_t length;
	char text[MAX_NAME];
};

static jmp_buf give_up;
static volatile sig_atomic_t is_running, overruns;

static void add(const char *text, size_t length, void *context)
{
	struct output *output = context;

	if (length > MAX_NAME - output->length)
		longjmp(give_up, 1);
	memcpy(output->text + output->length, text, length);
	output->length += length;
}

static void overrun(int number)
{
	(void)number;
	if (!is_running)
		return;
	overruns++;
	longjmp(give_up, 1);
}

static void set_timer(long microseconds)
{
	static const struct sigaction action = { .sa_handler = overrun, .sa_flags = SA_NODEFER };
	static bool has_handler;

	if (!has_handler)
		has_handler = !sigaction(SIGVTALRM, &action, NULL);
	is_running = !!microseconds;
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){ .it_value.tv_usec = microseconds }, NULL);
}

static bool expand(demangler *engine, const char *name, struct output *output)
{
	output->length = 0;
	if (setjmp(give_up)) {
		output->length = 0;
	} else {
		set_timer(overruns < MANY_OVERRUNS ? PATIENCE : LAST_PATIENCE);
		if (!engine(name, DMGL_PARAMS | DMGL_ANSI, add, output))
			output->length = 0;
	}
	set_timer(0);
	return output->length;
}

char *demangle(const char *symbol)
{
	char *name = xasprintf("%.*s", MAX_NAME, symbol);
	struct output output;

	if (*name)
		*strchrnul(name + 1, '@') = '\0';
	if (!value_of(name, "_Z") && !value_of(name, "_R"))
		return name;
	/* Rust's older names are valid C++ too, which would show their hash and escapes. */
	if (!expand(rust_demangle_callback, name, &output) &&
	    !expand(cplus_demangle_v3_callback, name, &output))
		return name;
	free(name);
	return xasprintf("%.*s", (int)output.length, output.text);
}
