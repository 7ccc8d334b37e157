/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_STATUS_SCOPE_H
#define PERSIST_IO_STATUS_SCOPE_H

#include "definition/definition.h"

struct shown_filter {
	char *source;		/* its name, or the trigger as it was written */
	char *expression;	/* all its filters as one */
	enum use use;
};

/* What narrows an event. It comes from the definition, which every user can read. */
struct scope {
	char *cgroup;		/* or NULL */
	u64 pid;		/* or 0 */
	struct shown_filter *filters;	/* sources first */
	size_t nr_filters;
	size_t nr_alike;	/* the number of sources if all have the first filter; or 0 */
};

void scope_load(struct scope *scope, const char *definition);
void scope_free(struct scope *scope);

#endif
