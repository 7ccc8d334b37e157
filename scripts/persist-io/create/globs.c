// SPDX-License-Identifier: GPL-2.0
/* Globs of tracepoints, which the module knows nothing of. */
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>

#include "base/refusal.h"
#include "create/globs.h"
#include "definition/probe.h"
#include "machine/tracefs.h"

/* The kernel is slow to make this list, so it is read once. NULL, with errno set. */
static const char *tracepoints(void)
{
	static const char *list;

	if (!list)
		list = tracefs_read("available_events", NULL);
	return list;
}

const char *known_tracepoints(void)
{
	return tracepoints() ?: "";
}

bool source_matches(const char *source, const char *pattern)
{
	char *name = source_name(source);
	const bool matches = !strcmp(pattern, source) || !fnmatch(pattern, name, 0);

	free(name);
	return matches;
}

size_t add_matches(struct definition *def, struct mention glob)
{
	const size_t before = def->nr_mentions;
	const char *pattern = glob.name, *name;
	char *copy, *rest;

	if (!tracepoints())
		refuse(EXPLAINED, pattern, "cannot list the tracepoints: %s", tracefs_remedy(errno));
	copy = xstrdup(tracepoints());
	rest = copy;
	while ((name = next_line(&rest))) {
		if (fnmatch(pattern, name, 0))
			continue;
		glob.name = xstrdup(name);
		definition_add(def, glob);
	}
	free(copy);
	return def->nr_mentions - before;
}
