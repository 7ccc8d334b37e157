// SPDX-License-Identifier: GPL-2.0
/*
 * Probes of our own on the kernel's tracepoints, whose symbols are not exported.
 */
#include <linux/string.h>
#include <linux/tracepoint.h>

#include "lib/error.h"
#include "lib/tracepoint.h"

struct search {
	const char *name;
	struct tracepoint *found;
};

static void compare(struct tracepoint *tracepoint, void *arg)
{
	struct search *search = arg;

	if (!strcmp(tracepoint->name, search->name))
		search->found = tracepoint;
}

/* One of the core kernel's, or NULL. */
struct tracepoint *persistent_tracepoint_named(const char *name)
{
	struct search search = { .name = name };

	for_each_kernel_tracepoint(compare, &search);
	return search.found;
}

/* @probe takes @data, and then what the tracepoint passes. A refusal blames @word. */
struct tracepoint *persistent_tracepoint_hook(const char *name, void *probe, void *data,
					      const char *word, struct persistent_refusal *why)
{
	struct tracepoint *found = persistent_tracepoint_named(name);

	if (!found)
		return ERR_PTR(persistent_refuse(why, -EOPNOTSUPP, word,
						 "this needs the tracepoint %s, which the kernel lacks",
						 name));
	/* After the sources', so that a hit is recorded before our trigger shuts the rings. */
	if (tracepoint_probe_register_prio(found, probe, data, TRACEPOINT_DEFAULT_PRIO - 1))
		return ERR_PTR(persistent_refuse_nomem(why, word));
	return found;
}

/* On return, @probe is not running with @data. */
void persistent_tracepoint_unhook(struct tracepoint *tracepoint, void *probe, void *data)
{
	tracepoint_probe_unregister(tracepoint, probe, data);
	tracepoint_synchronize_unregister();
}
