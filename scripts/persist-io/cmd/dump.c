// SPDX-License-Identifier: GPL-2.0
/* persist-ctl dump: the backlog as perf.data. */
#include <stdlib.h>

#include "cmd/commands.h"
#include "cmd/dump_write.h"

static int save(struct input *input, const char *output, bool compress)
{
	struct dump_job job = { .command = "dump", .compress = compress };

	/* The rings come first: opening a FIFO waits for its reader. */
	input->with_sideband = true;
	input_open(input);
	stream_give_gaps_early(input->stream);
	dump_write(input, output, &job);
	outfile_commit(&job.file);
	input_close(input);
	return EXIT_SUCCESS;
}

int dump_whole(const char *name, const char *output)
{
	struct input input = { .names = { xcalloc(1, sizeof(name)), 1 } };

	input.names.each[0] = name;
	return save(&input, output, false);
}

int command_dump(const struct arguments *arguments)
{
	const char *output = "";
	bool compress = false;
	const struct option_rule rules[] = {
		OPTION_VALUE("output", 'o', NULL, &output),
		OPTION_FLAG("compress", 'z', &compress),
		OPTION_DEBUGINFOD,
		{}
	};
	struct input input;

	input_parse(&input, arguments, rules);
	if (!*output)
		usage_error("the output is missing; add -o FILE, or '-o -' for a pipe");
	return save(&input, output, compress);
}
