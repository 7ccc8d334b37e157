/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CMD_INPUT_H
#define PERSIST_IO_CMD_INPUT_H

#include "cmd/options.h"
#include "select/filter.h"

/* What a reader reads: the named events or files as one recording, and the records that were asked for. */
struct input {
	struct names names;
	struct patterns paths;	/* of -i, in place of names */
	bool with_sideband;	/* set by a command that needs perf's other records from them */
	struct selection selection;
	struct recording recording;
	struct stream *stream;
};

/* The rule for -i, and the check that there are either @paths or @names. */
#define OPTION_INPUT(paths) \
	{ "input", 'i', true, "a file or a folder", .take = add_input, .context = (paths) }
void add_input(void *paths, const char *option, const char *value);
void check_input(const struct patterns *paths, const struct names *names);

/* For the readers that name user-space addresses. */
#define OPTION_DEBUGINFOD { "debuginfod", .take = input_allow_debuginfod }
void input_allow_debuginfod(void *context, const char *name, const char *value);

/* Reads the command line, of which @rules are the command's own options. */
void input_parse(struct input *input, const struct arguments *arguments,
		 const struct option_rule *rules);
void input_open(struct input *input);
void input_close(struct input *input);

/* In place of those, for a command that reads each event by itself. Free the array too. */
struct recording *input_open_each(const struct input *input);
void input_free(struct input *input);

/* Exits, with the likely name, unless the module has this event. */
void need_event(const char *name);

#endif
