// SPDX-License-Identifier: GPL-2.0
/* Records do not show a filter or a scope, but a report that pairs them has to know. */
#include <fcntl.h>
#include <stdlib.h>

#include "cmd/narrowing.h"
#include "definition/definition.h"
#include "module/device.h"

/* An event's sources are asked about in a row, and there may be a thousand. */
static const struct definition *definition_of(const struct recording *event)
{
	static const struct recording *known;
	static struct definition def;
	char *path, *text;

	if (known == event)
		return &def;
	known = event;
	definition_free(&def);
	path = xasprintf(INSTANCES "/%s/definition", event->info.name);
	text = read_file(AT_FDCWD, path, NULL);
	if (!text)
		die("cannot read %s: %m", path);
	text[strcspn(text, "\n")] = '\0';
	definition_parse(&def, text, AS_SHOWN);
	free(text);
	free(path);
	return &def;
}

struct narrowing narrowing_of_source(const struct source *source)
{
	const struct mention *mention;
	const struct definition *def;
	struct narrowing narrowing = {};

	/* Only the process that opened them knew. */
	if (recording_is_adopted(source->event))
		return narrowing;
	def = definition_of(source->event);
	narrowing.is_scoped = def->given[KEY_PID] || def->given[KEY_CGROUP];
	mention = definition_find_source(def, source->name);
	if (mention) {
		narrowing.is_filtered = def->leading || mention->filters;
		return narrowing;
	}
	for (size_t i = 0; i < def->nr_mentions; i++)
		if (!strcmp(def->mentions[i].name, source->name))
			narrowing.is_filtered |= !!def->mentions[i].filters;
	return narrowing;
}
