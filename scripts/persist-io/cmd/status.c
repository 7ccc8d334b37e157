// SPDX-License-Identifier: GPL-2.0
/* persist-ctl list and status. */
#include <dirent.h>
#include <stdlib.h>

#include "cmd/commands.h"
#include "module/instance.h"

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
	for (int i = 0; i < found; i++) {
		*count += instance_load(&instances[*count], entries[i]->d_name, false);
		free(entries[i]);
	}
	free(entries);
	return instances;
}

int command_list(const struct arguments *arguments)
{
	struct buf out = {};
	bool denied = false;
	size_t count;
	struct instance *instances = load_all(&count);

	if (arguments->json) {
		buf_char(&out, '[');
		for (size_t i = 0; i < count; i++) {
			buf_str(&out, i ? ",\n" : "");
			instance_json(&out, &instances[i], false);
		}
		buf_str(&out, "]\n");
	} else if (count) {
		instances_table(&out, instances, count);
	}
	buf_print(&out);

	for (size_t i = 0; i < count; i++) {
		denied |= !instances[i].activity;
		instance_free(&instances[i]);
	}
	if (denied && !arguments->json)
		note_denied();
	free(instances);
	buf_free(&out);
	return EXIT_SUCCESS;
}

int command_status(const struct arguments *arguments)
{
	struct instance instance;
	struct buf out = {};

	if (!instance_load(&instance, arguments->words[0], true))
		die("no event is named '%s'; see 'persist-ctl list'", arguments->words[0]);
	if (arguments->json) {
		instance_json(&out, &instance, true);
		buf_char(&out, '\n');
	} else {
		instance_text(&out, &instance);
	}
	buf_print(&out);
	if (!instance.activity && !arguments->json)
		note_denied();
	instance_free(&instance);
	buf_free(&out);
	return EXIT_SUCCESS;
}
