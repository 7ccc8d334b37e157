// SPDX-License-Identifier: GPL-2.0
/* persist-ctl follow: the backlog, then live records. */
#include <stdlib.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/input.h"
#include "follow/follower.h"
#include "module/device.h"
#include "print/item.h"

struct printer {
	struct names names;
	bool json;
	bool wall_clock;
	bool once;
	const char *cursor;
	struct recording *events;
	struct renderer *renderers;
	struct buf out;
};

static void start(void *context)
{
	struct printer *printer = context;

	for (int i = 0; i < printer->names.count; i++)
		renderer_init(&printer->renderers[i], &printer->events[i], printer->json,
			      printer->wall_clock);
	if (printer->cursor)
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

static struct printer parse(const struct arguments *arguments)
{
	struct printer printer = {};
	const struct option_rule rules[] = {
		OPTION_FLAG("json", 0, &printer.json),
		OPTION_FLAG("wall-clock", 'T', &printer.wall_clock),
		OPTION_FLAG("once", 0, &printer.once),
		OPTION_VALUE("cursor", 0, "a file name", &printer.cursor),
		{}
	};

	printer.names = options_parse(arguments, rules, NULL);
	if (!printer.names.count)
		usage_error("the event's name is missing");
	for (int i = 0; i < printer.names.count; i++)
		need_event(printer.names.each[i]);
	printer.events = xcalloc(printer.names.count, sizeof(*printer.events));
	printer.renderers = xcalloc(printer.names.count, sizeof(*printer.renderers));
	return printer;
}

int command_follow(const struct arguments *arguments)
{
	struct printer printer = parse(arguments);
	const struct following following = {
		.events = printer.events,
		.nr_events = printer.names.count,
		.cursor = printer.cursor,
		.once = printer.once,
		.output = STDOUT_FILENO,
		.context = &printer,
		.start = start,
		.item = add_item,
		.flush = flush,
	};

	for (int i = 0; i < printer.names.count; i++)
		device_open(&printer.events[i], printer.names.each[i]);
	follower_run(&following);

	buf_free(&printer.out);
	for (int i = 0; i < printer.names.count; i++) {
		renderer_free(&printer.renderers[i]);
		recording_close(&printer.events[i]);
	}
	free(printer.renderers);
	free(printer.events);
	free(printer.names.each);
	return EXIT_SUCCESS;
}
