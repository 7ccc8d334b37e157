// SPDX-License-Identifier: GPL-2.0
/* persist-ctl follow: the backlog, then live records. */
#include <stdlib.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "follow/follower.h"
#include "module/device.h"
#include "print/item.h"

struct printer {
	const struct arguments *arguments;
	struct recording *events;
	struct renderer *renderers;
	struct buf out;
};

static void start(void *context)
{
	struct printer *printer = context;
	const struct arguments *arguments = printer->arguments;

	for (int i = 0; i < arguments->count; i++)
		renderer_init(&printer->renderers[i], &printer->events[i], arguments->json,
			      arguments->wall_clock);
	if (arguments->cursor)
		follower_mend_output(&printer->out);
}

static bool add_item(void *context, struct recording *recording, const struct item *item)
{
	struct printer *printer = context;

	render_item(&printer->out, &printer->renderers[recording - printer->events], item);
	return printer->out.length >= BUF_FLUSH_SIZE;
}

static void flush(void *context)
{
	struct printer *printer = context;

	buf_print(&printer->out);
}

int command_follow(const struct arguments *arguments)
{
	struct printer printer = {
		.arguments = arguments,
		.events = xcalloc(arguments->count, sizeof(*printer.events)),
		.renderers = xcalloc(arguments->count, sizeof(*printer.renderers)),
	};
	const struct following following = {
		.events = printer.events,
		.nr_events = arguments->count,
		.cursor = arguments->cursor,
		.once = arguments->once,
		.output = STDOUT_FILENO,
		.context = &printer,
		.start = start,
		.item = add_item,
		.flush = flush,
	};

	for (int i = 0; i < arguments->count; i++)
		device_open(&printer.events[i], arguments->words[i]);
	follower_run(&following);

	buf_free(&printer.out);
	for (int i = 0; i < arguments->count; i++) {
		renderer_free(&printer.renderers[i]);
		recording_close(&printer.events[i]);
	}
	free(printer.renderers);
	free(printer.events);
	return EXIT_SUCCESS;
}
