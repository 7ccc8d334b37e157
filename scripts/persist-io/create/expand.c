// SPDX-License-Identifier: GPL-2.0
/* From the sources that a user names to those that the module takes. */
#include <stdlib.h>

#include "create/expand.h"
#include "create/globs.h"
#include "definition/names.h"

static unsigned int rank_of(const struct mention *mention, const struct expansion *how)
{
	return mention->trigger ? NR_RANKS : how->rank(mention);
}

static void sort_mentions(struct definition *def, const struct expansion *how)
{
	struct mention *sorted = xcalloc(def->nr_mentions, sizeof(*sorted));
	size_t count = 0;

	for (unsigned int rank = 0; rank <= NR_RANKS; rank++)
		for (size_t i = 0; i < def->nr_mentions; i++)
			if (rank == rank_of(&def->mentions[i], how))
				sorted[count++] = def->mentions[i];
	free(def->mentions);
	def->mentions = sorted;
}

void expand(struct definition *def, struct expansion *how)
{
	struct definition expanded = {};

	sort_mentions(def, how);
	sets_load(&how->sets, def);
	for (size_t i = 0; i < def->nr_mentions; i++) {
		struct mention source = def->mentions[i];

		if (!source.trigger && is_set(source.name)) {
			sets_add_members(&how->sets, &expanded, source);
		} else if (!source.trigger && is_glob(source.name)) {
			source.matched = true;
			if (!add_matches(&expanded, source))
				how->no_match(source.name, how->context);
		} else {
			definition_add(&expanded, source);
		}
	}
	free(def->mentions);
	def->mentions = expanded.mentions;
	def->nr_mentions = expanded.nr_mentions;
}
