// SPDX-License-Identifier: GPL-2.0
/* A write to one of the module's files, for detach, release, start, stop and clear. */
#include <errno.h>
#include <stdlib.h>

#include "cmd/commands.h"
#include "create/remedy.h"
#include "module/request.h"

int command_write(const struct arguments *arguments)
{
	const char *action = arguments->words[0];
	const int error = write_attribute(arguments->words[1], arguments->words[2]);

	if (!error)
		return EXIT_SUCCESS;
	if (error == ENOENT || error == ENODEV)
		die("cannot %s: an event went away meanwhile; see 'persist-ctl list'", action);
	die("cannot %s: %s", action,
	    refusal_text("", strerror(error),
			 error == EINVAL ? "see " OUR_PMU "/error_log" : common_remedy(error)));
}
