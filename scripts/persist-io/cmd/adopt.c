// SPDX-License-Identifier: GPL-2.0
/* persist-ctl adopt and record. */
#include <errno.h>
#include <stdlib.h>

#include "cmd/commands.h"
#include "create/remedy.h"
#include "create/run_perf.h"
#include "create/takeover.h"
#include "create/tick.h"
#include "module/request.h"

static void adopt(void *context)
{
	const struct arguments *arguments = context;
	const int control = control_open();

	take_over(control, arguments->words[0], atoi(arguments->words[1]));
	control_detach(control);
}

static void record(void *context)
{
	const struct arguments *arguments = context;

	record_with_perf(arguments->words[0], arguments->words + 1, arguments->count - 1);
}

static int run(const char *verb, void (*work)(void *context), struct arguments arguments)
{
	const char *name = arguments.words[0];
	struct refusal why;

	module_load();
	if (!attempt(work, &arguments, &why))
		die_refused(verb, name, &why,
			    why.error == ENOMEM ? "give perf a smaller -m" OR_MORE_MEMORY :
						  new_event_remedy(&why, name));
	note_tick(name);
	return EXIT_SUCCESS;
}

int command_adopt(const struct arguments *arguments)
{
	return run("adopt", adopt, *arguments);
}

int command_record(const struct arguments *arguments)
{
	return run("record", record, *arguments);
}
