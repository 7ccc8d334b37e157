// SPDX-License-Identifier: GPL-2.0
/* Looks up all that a definition names, before any perf event is opened. */
#include <errno.h>
#include <stdlib.h>

#include "base/refusal.h"
#include "create/cgroup.h"
#include "create/plan.h"

#define MAX_SOURCES 4096

static void set_filter(struct selector *source, const struct filters *filters)
{
	if (filters && source->attr.type != PERF_TYPE_TRACEPOINT)
		refuse(EXPLAINED, source->name,
		       "only a tracepoint takes a filter in an adopted event; put --filter after an -e that has only those");
	source->filter = filters_join(filters);
}

/* Overlapping globs name a source twice; it must not be recorded twice. */
static struct selector *add_source(struct plan *plan, const char *name)
{
	struct selector *source = &plan->sources[plan->nr_sources];

	selector_parse(source, name);
	for (size_t i = 0; i < plan->nr_sources; i++) {
		if (!memcmp(&plan->sources[i].attr, &source->attr, sizeof(source->attr))) {
			free(source->cpus);
			return &plan->sources[i];
		}
	}
	if (++plan->nr_sources > MAX_SOURCES)
		refuse(E2BIG, name, "an event has at most %d sources", MAX_SOURCES);
	return source;
}

void plan_make(struct plan *plan, const struct definition *def)
{
	const struct filters **filters = xcalloc(def->nr_mentions, sizeof(*filters));

	*plan = (struct plan){
		.def = def,
		.sources = xcalloc(def->nr_mentions, sizeof(*plan->sources)),
		.cgroup = -1,
	};
	for (size_t i = 0; i < def->nr_mentions; i++) {
		const size_t index = add_source(plan, def->mentions[i].name) - plan->sources;

		filters[index] = filters_merge(filters[index], def->mentions[i].filters);
	}
	for (size_t i = 0; i < plan->nr_sources; i++)
		set_filter(&plan->sources[i], filters[i]);
	free(filters);
	if (def->cgroup_folder)
		plan->cgroup = cgroup_open(def->cgroup_folder);
}
