// SPDX-License-Identifier: GPL-2.0
/* From a definition back to its words. */
#include <stdlib.h>

#include "definition/print.h"

/* Those that every source has. As in the module, a lone source keeps its own. */
static const struct filters *shared_filters(const struct definition *def)
{
	const struct filters *shared = NULL;
	bool first = true;

	for (size_t i = 0; i < def->nr_mentions; i++) {
		const struct mention *source = &def->mentions[i];

		if (source->trigger)
			continue;
		shared = first ? source->filters : filters_common(shared, source->filters);
		first = false;
	}
	return definition_count_sources(def) > 1 ? shared : NULL;
}

void definition_print_sources(struct buf *out, const struct definition *def)
{
	const struct filters *shared = shared_filters(def);

	filters_print(out, shared, NULL);
	for (size_t i = 0; i < def->nr_mentions; i++) {
		if (def->mentions[i].trigger)
			continue;
		buf_printf(out, " %s", def->mentions[i].name);
		filters_print(out, def->mentions[i].filters, shared);
	}
}

void definition_print_triggers(struct buf *out, const struct definition *def)
{
	for (enum use use = USE_FREEZE; use < NR_USES; use++) {
		for (size_t i = 0; i < def->nr_mentions; i++) {
			if (mention_use(&def->mentions[i]) != use)
				continue;
			buf_printf(out, " %s", def->mentions[i].trigger);
			filters_print(out, def->mentions[i].filters, NULL);
		}
	}
}

void definition_print_settings(struct buf *out, const struct definition *def)
{
	for (enum key key = 0; key < NR_KEYS; key++) {
		if (!def->given[key] || keywords[key].add || keywords[key].flags & STATE)
			continue;
		buf_printf(out, " %s", def->given[key]);
		if (key == KEY_CPUS && def->more_cpus.length)
			buf_add(out, def->more_cpus.data, def->more_cpus.length);
	}
	if (def->unknown.length)
		buf_add(out, def->unknown.data, def->unknown.length);
}

char *definition_spell(const struct definition *def, enum key key)
{
	const struct keyword *keyword = &keywords[key];
	char *value, *word;

	if (!keyword->spell)
		return def->given[key] && !keyword->add ? xstrdup(def->given[key]) : NULL;
	value = keyword->spell(def);
	word = value ? xasprintf("%s%s", keyword->word, value) : NULL;
	free(value);
	return word;
}
