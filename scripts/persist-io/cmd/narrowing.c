// SPDX-License-Identifier: GPL-2.0
/* Records do not show a filter or a scope, but a report that pairs them has to know. */
#include <fcntl.h>
#include <stdlib.h>

#include "cmd/narrowing.h"
#include "definition/definition.h"
#include "module/instance.h"
#include "perfdata/notes.h"

/* An event's sources are asked about in a row, and there may be a thousand. */
static const struct definition *definition_of(const struct recording *event)
{
	static const struct recording *known;
	static struct definition def;
	char *text;

	if (known == event)
		return &def;
	known = event;
	definition_free(&def);
	text = event->old ? xstrdup(event->ops->definition(event)) : instance_definition(event->info.name);
	if (!text)
		die("cannot read the definition of '%s': %m", event->info.name);
	/* A snapshot has none of its own. */
	if (!*text && !event->old) {
		char *path = xasprintf(INSTANCES "/%s/snapshot_of", event->info.name);
		char *parent = sysfs_line(AT_FDCWD, path);

		free(text);
		text = (parent && *parent ? instance_definition(parent) : NULL) ?: xstrdup("");
		free(parent);
		free(path);
	}
	definition_parse(&def, text, AS_SHOWN);
	free(text);
	return &def;
}

struct narrowing narrowing_of_source(const struct source *source)
{
	const struct mention *mention;
	const struct definition *def;
	struct narrowing narrowing = {};

	if (source->event->shelf)
		return (struct narrowing){
			.is_filtered = saved_narrowed(source) & NARROWED_FILTER,
			.is_scoped = saved_narrowed(source) & NARROWED_SCOPE,
		};
	/* Only the process that opened them knew. */
	if (recording_is_adopted(source->event))
		return narrowing;
	if (source->event->old && !source->event->ops->definition(source->event))
		return (struct narrowing){ .is_filtered = true, .is_scoped = true };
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
