// SPDX-License-Identifier: GPL-2.0
/* From a command line to records. Nothing after this knows where they come from. */
#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/suggest.h"
#include "cmd/input.h"
#include "module/device.h"
#include "module/instance.h"

#define SELECTS(name, letter) { name, letter, true, .take = select_by, .context = &input->selection }

static void select_by(void *selection, const char *option, const char *value)
{
	selection_add(selection, option, value);
}

void input_parse(struct input *input, const struct arguments *arguments,
		 const struct option_rule *rules)
{
	const struct option_rule selecting[] = {
		SELECTS("last", 0),
		SELECTS("since", 0),
		SELECTS("until", 0),
		SELECTS("event", 'e'),
		SELECTS("cpus", 'C'),
		SELECTS("pid", 'p'),
		SELECTS("comm", 0),
		{}
	};

	*input = (struct input){};
	input->name = options_parse_one(arguments, rules, selecting);
}

void need_event(const char *name)
{
	char *path = xasprintf(INSTANCES "/%s", name);
	bool exists = !access(path, F_OK);
	struct dirent **entries;
	struct buf known = {};
	int count;

	free(path);
	if (exists)
		return;
	if (access(INSTANCES, F_OK))
		die("no event is named '%s'; the perf_persistent module is not even loaded", name);
	count = instances_scan(&entries);
	for (int i = 0; i < count; i++)
		buf_printf(&known, "%s\n", entries[i]->d_name);
	die("no event is named '%s'; %s", name,
	    suggest(name, buf_string(&known)) ?: "see 'persist-ctl list'");
}

void input_open(struct input *input)
{
	need_event(input->name);
	device_open(&input->recording, input->name);
	input->stream = stream_open_selected(&input->recording, &input->selection);
}

void input_close(struct input *input)
{
	stream_close(input->stream);
	recording_close(&input->recording);
}
