// SPDX-License-Identifier: GPL-2.0
/* persist-ctl show: the backlog, one record a line. */
#include <stdlib.h>

#include "cmd/commands.h"
#include "cmd/input.h"
#include "print/item.h"

static void add_item(struct buf *out, struct renderer *renderer, struct pauses *pauses,
		     const struct item *item)
{
	struct item marked = *item;

	if (item->kind == ITEM_SAMPLE)
		marked.paused = pauses_pass(&pauses[item->event->part_index], item->sample.time);
	render_item(out, renderer, &marked);
}

int command_show(const struct arguments *arguments)
{
	bool json = false, wall_clock = false;
	const struct option_rule rules[] = {
		OPTION_FLAG("json", 0, &json),
		OPTION_FLAG("wall-clock", 'T', &wall_clock),
		OPTION_DEBUGINFOD,
		{}
	};
	struct renderer renderer;
	const struct item *item;
	struct pauses *pauses;
	struct buf out = {};
	struct input input;

	input_parse(&input, arguments, rules);
	input_open(&input);
	pauses = pauses_open(&input.recording);
	renderer_init(&renderer, &input.recording, json, wall_clock);
	renderer.tells_cgroup = input.selection.cgroups.count;
	renderer.symbols = symbols_open(&input.recording);

	while ((item = stream_next(input.stream))) {
		symbols_note(renderer.symbols, item);
		if (item->is_unselected)
			comms_learn(&renderer.comms, item);
		else
			add_item(&out, &renderer, pauses, item);
		if (out.length >= BUF_FLUSH_SIZE)
			buf_print(&out);
	}
	buf_print(&out);
	stream_note_throttling(input.stream);
	if (!json) {
		symbols_note_files(renderer.symbols);
		symbols_note_truncated(renderer.symbols);
	}

	buf_free(&out);
	free(pauses);
	symbols_close(renderer.symbols);
	renderer_free(&renderer);
	input_close(&input);
	return EXIT_SUCCESS;
}
