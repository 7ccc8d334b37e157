// SPDX-License-Identifier: GPL-2.0
/* persist-ctl show: the backlog, one record a line. */
#include <stdlib.h>

#include "cmd/commands.h"
#include "module/device.h"
#include "print/item.h"
#include "select/selection.h"

int command_show(const struct arguments *arguments)
{
	struct selection selection = {};
	struct renderer renderer;
	const struct item *item;
	struct stream *stream;
	struct buf out = {};
	struct recording recording;

	selection_parse_words(&selection, arguments->words + 1, arguments->count - 1);
	device_open(&recording, arguments->words[0]);
	stream = stream_open_selected(&recording, &selection);
	renderer_init(&renderer, &recording, arguments->json, arguments->wall_clock);
	renderer.symbols = symbols_open(&recording);

	while ((item = stream_next(stream))) {
		symbols_note(renderer.symbols, item);
		if (item->is_unselected)
			comms_learn(&renderer.comms, item);
		else
			render_item(&out, &renderer, item);
		if (out.length >= BUF_FLUSH_SIZE)
			buf_print(&out);
	}
	buf_print(&out);
	stream_note_throttling(stream);

	buf_free(&out);
	symbols_close(renderer.symbols);
	renderer_free(&renderer);
	stream_close(stream);
	recording_close(&recording);
	return EXIT_SUCCESS;
}
