// SPDX-License-Identifier: GPL-2.0
/* persist-ctl apply. */
#include <stdlib.h>

#include "cmd/commands.h"
#include "create/config.h"

int command_apply(const struct arguments *arguments)
{
	struct apply apply = {
		.dry_run = !strcmp(arguments->words[0], "dry-run"),
		.replace = !strcmp(arguments->words[1], "replace"),
	};

	config_apply(&apply, arguments->words + 2, arguments->count - 2);
	return apply.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
