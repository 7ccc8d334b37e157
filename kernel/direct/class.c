// SPDX-License-Identifier: GPL-2.0
/*
 * Which tracepoints get a probe of ours. perf serves any that is in doubt.
 */
#include <generated/utsrelease.h>
#include <linux/module.h>
#include <linux/utsname.h>

#include "direct/class.h"
#include "direct/syscalls.h"

static bool direct = true;
module_param(direct, bool, 0644);
MODULE_PARM_DESC(direct, "Probe the tracepoints of new sources directly, rather than through perf");

/* Kbuild has the list. */
#define DECLARE(header)	persistent_class_finder persistent_find_##header;
#define LIST(header)	persistent_find_##header,

PERSISTENT_HEADERS(DECLARE)

static persistent_class_finder *const finders[] = { PERSISTENT_HEADERS(LIST) };

/* A header can mean one thing to us and another to a file that defines macros before it. */
static bool same_fields(const struct trace_event_fields *ours, const struct trace_event_fields *its)
{
	for (; ours->type && its->type; ours++, its++)
		if (strcmp(ours->type, its->type) || strcmp(ours->name, its->name) ||
		    ours->size != its->size || ours->align != its->align)
			return false;
	return !ours->type && !its->type;
}

/* @call is held. Returns NULL if it is to be left to perf. */
const struct persistent_class *persistent_class_of(struct trace_event_call *call)
{
	const struct persistent_class *class = NULL;
	unsigned int i;

	/*
	 * With CONFIG_MODVERSIONS we load into other builds than our own, whose structures
	 * may differ where no exported function shows it.
	 */
	if (!READ_ONCE(direct) || strcmp(init_utsname()->release, UTS_RELEASE))
		return NULL;
	/* Older PREEMPT_RT patches add a common field, which we would leave unset. */
	if (sizeof(struct trace_entry) != sizeof(u64))
		return NULL;
	if (persistent_syscall_fits(call))
		return &persistent_syscall_class;
	/* Such a tracepoint has its reasons to refuse perf, which hold for us too. */
	if (call->perf_perm)
		return NULL;
	if (!(call->flags & TRACE_EVENT_FL_TRACEPOINT) || call->flags & TRACE_EVENT_FL_DYNAMIC ||
	    !call->class->perf_probe || module_is_out_of_tree(call->module))
		return NULL;
	for (i = 0; i < ARRAY_SIZE(finders) && !class; i++)
		class = finders[i](call->class->system, trace_event_name(call));
	return class && same_fields(class->fields, call->class->fields_array) ? class : NULL;
}
