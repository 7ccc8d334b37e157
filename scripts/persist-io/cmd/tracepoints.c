// SPDX-License-Identifier: GPL-2.0
/* The names of the running kernel's tracepoints. */
#include <errno.h>
#include <stdlib.h>

#include "base/buf.h"
#include "cmd/commands.h"
#include "machine/tracefs.h"

int command_tracepoints(const struct arguments *arguments)
{
	struct buf out = {};

	(void)arguments;
	out.data = tracefs_read("available_events", &out.length);
	if (!out.data)
		die("cannot list the tracepoints: %s", tracefs_remedy(errno));
	buf_print(&out);
	buf_free(&out);
	return EXIT_SUCCESS;
}
