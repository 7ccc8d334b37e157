// SPDX-License-Identifier: GPL-2.0
/* persist-ctl follow: the backlog, then live records. */
#include <stdlib.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/input.h"
#include "follow/follower.h"
#include "print/item.h"

struct printer {
	struct input input;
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
	const int count = printer->input.names.count;

	for (int i = 0; i < count; i++) {
		renderer_init(&printer->renderers[i], &printer->events[i], printer->json,
			      printer->wall_clock);
		printer->renderers[i].tells_cgroup = printer->input.selection.cgroups.count;
		renderer_tell_events(&printer->renderers[i], printer->events, count);
	}
	if (printer->cursor)
		follower_mend_output(&printer->out);
}

static bool add_item(void *context, struct recording *recording, const struct item *item)
{
	struct printer *printer = context;
	struct renderer *renderer = &printer->renderers[recording - printer->events];

	if (item->is_unselected)
		comms_learn(&renderer->comms, item);
	else
		render_item(&printer->out, renderer, item);
	return printer->out.length >= BUF_FLUSH_SIZE;
}

static void flush(void *context)
{
	struct printer *printer = context;

	buf_print(&printer->out);
}

static void parse(struct printer *printer, const struct arguments *arguments)
{
	const struct option_rule rules[] = {
		OPTION_FLAG("json", 0, &printer->json),
		OPTION_FLAG("wall-clock", 'T', &printer->wall_clock),
		OPTION_FLAG("once", 0, &printer->once),
		OPTION_VALUE("cursor", 0, "a file name", &printer->cursor),
		{}
	};

	input_parse(&printer->input, arguments, rules);
	if (printer->input.paths.count)
		usage_error("a file gets no new records, so follow takes no -i; use 'persist-ctl show -i'");
	if (printer->cursor && printer->input.selection.tail)
		usage_error("--tail and --cursor exclude each other");
}

/* Each event is followed by itself, and not merged into one: it has its own wakeups and cursor. */
static void run(struct printer *printer)
{
	struct input *input = &printer->input;
	const struct following following = {
		.events = printer->events,
		.nr_events = input->names.count,
		.selection = input->selection.is_partial ? &input->selection : NULL,
		.cursor = printer->cursor,
		.once = printer->once,
		.marks_pauses = true,
		.output = STDOUT_FILENO,
		.context = printer,
		.start = start,
		.item = add_item,
		.flush = flush,
	};

	follower_run(&following);
}

int command_follow(const struct arguments *arguments)
{
	struct printer printer = {};

	parse(&printer, arguments);
	printer.events = input_open_each(&printer.input);
	printer.renderers = xcalloc(printer.input.names.count, sizeof(*printer.renderers));
	run(&printer);

	buf_free(&printer.out);
	for (int i = 0; i < printer.input.names.count; i++) {
		renderer_free(&printer.renderers[i]);
		recording_close(&printer.events[i]);
	}
	free(printer.renderers);
	free(printer.events);
	input_free(&printer.input);
	return EXIT_SUCCESS;
}
