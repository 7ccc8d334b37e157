/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_DIRECT_CLASS_H
#define _PERSISTENT_DIRECT_CLASS_H

#include <linux/trace_events.h>

/**
 * struct persistent_class - our probe for the tracepoints of one DECLARE_EVENT_CLASS()
 * @probe: takes a struct persistent_junction, and then the tracepoint's arguments
 * @fields: of the records that it makes
 * @needs_scratch: those do not go on the stack
 */
struct persistent_class {
	void *probe;
	const struct trace_event_fields *fields;
	bool needs_scratch;
};

/* Knows the tracepoints of one header; see direct/template.h. Returns NULL for any other. */
typedef const struct persistent_class *persistent_class_finder(const char *system,
							       const char *name);

const struct persistent_class *persistent_class_of(struct trace_event_call *call);

#endif /* _PERSISTENT_DIRECT_CLASS_H */
