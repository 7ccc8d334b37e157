// SPDX-License-Identifier: GPL-2.0
/*
 * "system:event": anything that tracefs lists, if it can reach perf.
 */
#include <linux/trace_events.h>

#include "direct/class.h"
#include "direct/junction.h"
#include "source/lookup.h"
#include "source/tracepoint.h"

static void release(struct persistent_source *source)
{
	trace_put_event_file(source->private);
}

static const struct persistent_source_ops tracepoint_ops = {
	.release = release,
};

void persistent_tracepoint_describe(struct persistent_source *source,
				    const struct trace_event_file *file)
{
	struct trace_event_call *call = file->event_call;

	source->attr.type = PERF_TYPE_TRACEPOINT;
	source->attr.config = call->event.type;
	source->fields.call = call;
	source->in_user_space = call->flags & TRACE_EVENT_FL_UPROBE;
}

/* The hold keeps its module loaded, or a dynamic event from being deleted. */
bool persistent_tracepoint_find(struct persistent_source *source, const char *system,
				const char *event)
{
	struct trace_event_file *file = trace_get_event_file(NULL, system, event);

	if (IS_ERR(file))
		return false;
	source->ops = &tracepoint_ops;
	source->private = file;
	persistent_tracepoint_describe(source, file);
	source->class = persistent_class_of(file->event_call);
	if (source->class)
		source->cost += PERSISTENT_JUNCTION_COST;
	return true;
}

int persistent_tracepoint_refuse_missing(const struct persistent_lookup *lookup)
{
	/* tracefs lists these, but the lookup passes over them. */
	if (str_has_prefix(lookup->name, "ftrace:"))
		return persistent_lookup_refuse(lookup, -EOPNOTSUPP,
						"ftrace:* are the tracer's own records, which it writes only to its own buffer; for a note, use a mark");
	return persistent_lookup_refuse(lookup, -ENOENT, "no such tracepoint");
}

int persistent_source_check_call(const struct trace_event_call *call, const char *blame,
				 struct persistent_refusal *why)
{
	if (!call)
		return 0;
	/* perf takes a counter on one, and it never counts. */
	if (call->flags & TRACE_EVENT_FL_EPROBE)
		return persistent_refuse(why, -EOPNOTSUPP, blame,
					 "the kernel gives an eprobe's hits to ftrace only, never to perf; use the event that it is attached to");
	if (call->flags & TRACE_EVENT_FL_TRACEPOINT && !call->class->perf_probe)
		return persistent_refuse(why, -EOPNOTSUPP, blame,
					 "this kernel gives a synthetic event's hits to ftrace only, never to perf; use the events that it is made from");
	return 0;
}
