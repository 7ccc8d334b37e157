// SPDX-License-Identifier: GPL-2.0
/* persist-ctl apply. */
#include <stdlib.h>

#include "cmd/commands.h"
#include "create/config.h"

int command_apply(const struct arguments *arguments)
{
	struct apply apply = {
		.dry_run = !strcmp(arguments->words[0], "dry-run"),
		.update = !strcmp(arguments->words[1], "update"),
		.replace = !strcmp(arguments->words[2], "replace"),
		.before_root = getenv("PERSIST_INITRAMFS"),
	};

	config_apply(&apply, arguments->words + 3, arguments->count - 3);
	return apply.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
