// SPDX-License-Identifier: GPL-2.0
/* An event's filters, cgroup and pid, for list and status. */
#include <stdlib.h>

#include "definition/probe.h"
#include "status/scope.h"

void scope_load(struct scope *scope, const char *definition)
{
	struct definition def;

	definition_parse(&def, definition, AS_SHOWN);
	*scope = (struct scope){
		.cgroup = def.given[KEY_CGROUP] ? cgroup_of_word(def.given[KEY_CGROUP]) : NULL,
		.pid = def.given[KEY_PID] ? strtoull(word_value(def.given[KEY_PID]), NULL, 10) : 0,
		.filters = xcalloc(def.nr_mentions, sizeof(*scope->filters)),
		.nr_alike = definition_count_sources(&def),
	};
	/* The module prints the sources before the triggers. */
	for (size_t i = 0; i < def.nr_mentions; i++) {
		const struct mention *mention = &def.mentions[i];

		if (!mention->trigger &&
		    (!mention->filters || !filters_same(mention->filters, def.mentions->filters)))
			scope->nr_alike = 0;
		if (!mention->filters)
			continue;
		scope->filters[scope->nr_filters++] = (struct shown_filter){
			.source = mention->trigger ? xstrdup(word_value(mention->trigger)) :
						     source_name(mention->name),
			.expression = filters_join(mention->filters),
			.use = mention_use(mention),
		};
	}
	definition_free(&def);
}

void scope_free(struct scope *scope)
{
	for (size_t i = 0; i < scope->nr_filters; i++) {
		free(scope->filters[i].source);
		free(scope->filters[i].expression);
	}
	free(scope->filters);
	free(scope->cgroup);
}
