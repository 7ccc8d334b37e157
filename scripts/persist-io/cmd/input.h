/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CMD_INPUT_H
#define PERSIST_IO_CMD_INPUT_H

#include "cmd/options.h"
#include "select/selection.h"

/* What show, dump and report read: a recording, and the records that were asked for. */
struct input {
	const char *name;
	struct selection selection;
	struct recording recording;
	struct stream *stream;
};

/* Reads the command line, of which @rules are the command's own options. */
void input_parse(struct input *input, const struct arguments *arguments,
		 const struct option_rule *rules);
void input_open(struct input *input);
void input_close(struct input *input);

/* Exits, with the likely name, unless the module has this event. */
void need_event(const char *name);

#endif
