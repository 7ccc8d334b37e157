// SPDX-License-Identifier: GPL-2.0
/* From a command line to records. Nothing after this knows where they come from. */
#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/suggest.h"
#include "cmd/input.h"
#include "create/uprobe.h"
#include "definition/probe.h"
#include "machine/debuginfod.h"
#include "module/device.h"
#include "module/instance.h"
#include "recording/merge.h"
#include "saved/saved.h"

#define SELECTS(name, letter) { name, letter, true, .take = select_by, .context = &input->selection }

static void select_by(void *selection, const char *option, const char *value)
{
	/* A uprobe goes by its full path. A glob or a list is left as it is. */
	const bool is_source = !strcmp(option, "event") && !strpbrk(value, "*?[,");
	char *name = is_source && is_uprobe(value) ? source_identity(value) : xstrdup(value);

	selection_add(selection, option, name);
	free(name);
}

void add_input(void *context, const char *option, const char *value)
{
	struct patterns *paths = context;

	(void)option;
	for (size_t i = 0; i < paths->count; i++)
		if (!strcmp(paths->each[i], value))
			return;
	patterns_add(paths, value);
}

void check_input(const struct patterns *paths, const struct names *names)
{
	if (!names->count && !paths->count)
		usage_error("the event's name is missing");
	if (names->count && paths->count)
		usage_error("-i takes the place of an event's name, but got '%s' too", names->each[0]);
}

void input_allow_debuginfod(void *context, const char *name, const char *value)
{
	(void)context, (void)name, (void)value;
	debuginfod_allow();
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
		SELECTS("cgroup", 0),
		SELECTS("where", 0),
		SELECTS("tail", 0),
		OPTION_INPUT(&input->paths),
		{}
	};

	*input = (struct input){};
	input->names = options_parse(arguments, rules, selecting);
	check_input(&input->paths, &input->names);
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

struct recording *input_open_each(const struct input *input)
{
	struct recording *events = xcalloc(input->names.count, sizeof(*events));

	for (int i = 0; i < input->names.count; i++)
		need_event(input->names.each[i]);
	for (int i = 0; i < input->names.count; i++)
		device_open(&events[i], input->names.each[i]);
	return events;
}

static void open_events(struct input *input)
{
	struct recording *events = input_open_each(input);

	if (input->names.count > 1) {
		recording_merge(&input->recording, events, input->names.count);
	} else {
		input->recording = *events;
		free(events);
	}
}

void input_open(struct input *input)
{
	if (input->paths.count)
		saved_open(&input->recording, &input->paths, &input->selection, input->with_sideband);
	else
		open_events(input);
	input->stream = stream_open_selected(&input->recording, &input->selection);
}

void input_free(struct input *input)
{
	selection_free(&input->selection);
	patterns_free(&input->paths);
	free(input->names.each);
}

void input_close(struct input *input)
{
	stream_close(input->stream);
	recording_close(&input->recording);
	input_free(input);
}
