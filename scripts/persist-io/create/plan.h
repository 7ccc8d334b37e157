/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_PLAN_H
#define PERSIST_IO_CREATE_PLAN_H

#include "create/source.h"
#include "definition/definition.h"

/* An event that the module cannot make by itself, and that we open. */
struct plan {
	const struct definition *def;
	struct selector *sources;
	size_t nr_sources;
	int cgroup;		/* its open folder, or -1 */
};

/* @def is settled, and has no trigger. Refuses what this machine lacks. */
void plan_make(struct plan *plan, const struct definition *def);

#endif
