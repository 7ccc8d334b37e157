// SPDX-License-Identifier: GPL-2.0
/* persist-ctl list, status and metrics. */
#include <dirent.h>
#include <stdlib.h>

#include "base/outfile.h"
#include "cmd/commands.h"
#include "cmd/input.h"
#include "status/of_files.h"
#include "status/status.h"

static void note_denied(void)
{
	note("counts and losses are left out; they need read access to the device in %s",
	     EVENT_DEVICES);
}

static struct instance *load_all(size_t *count)
{
	struct dirent **entries;
	int found = instances_scan(&entries);
	struct instance *instances;

	instances = xcalloc(found ? found : 1, sizeof(*instances));
	*count = 0;
	for (int i = 0; i < found; i++)
		if (instance_load(&instances[*count], entries[i]->d_name, false))
			instance_find_snapshots(&instances[(*count)++], entries, found);
	instances_scan_free(entries, found);
	return instances;
}

int command_list(const struct arguments *arguments)
{
	struct buf out = {};
	bool denied = false, as_json = false;
	const struct option_rule rules[] = { OPTION_FLAG("json", 0, &as_json), {} };
	struct names names = options_parse(arguments, rules, NULL);
	struct instance *instances;
	size_t count;

	if (names.count)
		usage_error("list takes no name; for one event use 'persist-ctl status %s'",
			    names.each[0]);
	free(names.each);
	instances = load_all(&count);

	if (as_json) {
		struct json json = { .out = &out };

		json_array(&json, NULL);
		for (size_t i = 0; i < count; i++) {
			if (i)
				json_next_line(&json);
			instance_json(&json, &instances[i], false);
		}
		json_end_array(&json);
		buf_char(&out, '\n');
	} else if (count) {
		instances_table(&out, instances, count);
	}
	buf_print(&out);

	for (size_t i = 0; i < count; i++) {
		denied |= !instances[i].activity;
		instance_free(&instances[i]);
	}
	if (denied && !as_json)
		note_denied();
	free(instances);
	buf_free(&out);
	return EXIT_SUCCESS;
}

static void print_files(const struct patterns *paths, bool as_json)
{
	struct selection everything = {};
	struct recording recording;
	struct buf out = {};

	saved_open(&recording, paths, &everything, false);
	recording_load_sources(&recording);
	for (u32 i = 0; i < recording_nr_events(&recording); i++) {
		buf_str(&out, i && !as_json ? "\n" : "");
		status_of_files(&out, &recording, i, as_json);
		buf_print(&out);
	}
	buf_free(&out);
	recording_close(&recording);
}

static void print_event(const char *name, bool as_json)
{
	struct instance instance;
	struct buf out = {};

	need_event(name);
	if (!instance_load(&instance, name, true))
		die("no event is named '%s'; see 'persist-ctl list'", name);
	if (instance.snapshots_taken) {
		struct dirent **entries;
		const int found = instances_scan(&entries);

		instance_find_snapshots(&instance, entries, found);
		instances_scan_free(entries, found);
	}
	if (as_json) {
		instance_json(&(struct json){ .out = &out }, &instance, true);
		buf_char(&out, '\n');
	} else {
		instance_text(&out, &instance);
	}
	buf_print(&out);
	if (!instance.activity && !as_json)
		note_denied();
	instance_free(&instance);
	buf_free(&out);
}

int command_status(const struct arguments *arguments)
{
	struct patterns paths = {};
	bool as_json = false;
	const struct option_rule rules[] = { OPTION_FLAG("json", 0, &as_json), OPTION_INPUT(&paths), {} };
	const struct names names = options_parse(arguments, rules, NULL);

	check_input(&paths, &names);
	if (paths.count) {
		print_files(&paths, as_json);
		free(names.each);
	} else {
		print_event(only_name(names), as_json);
	}
	patterns_free(&paths);
	return EXIT_SUCCESS;
}

int command_metrics(const struct arguments *arguments)
{
	const char *output = "-";
	const struct option_rule rules[] = {
		OPTION_VALUE("output", 'o', "a file name", &output),
		{}
	};
	struct names names = options_parse(arguments, rules, NULL);
	struct outfile file;
	bool is_whole;

	for (int i = 0; i < names.count; i++)
		need_event(names.each[i]);
	/* This comes first, since opening a FIFO waits while the numbers would grow old. */
	outfile_open_public(&file, output);
	is_whole = metrics_export(&file, names.each, names.count);
	outfile_commit(&file);
	if (!is_whole)
		note_denied();
	free(names.each);
	return EXIT_SUCCESS;
}
