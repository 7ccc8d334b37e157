/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_DIRECT_JUNCTION_H
#define _PERSISTENT_DIRECT_JUNCTION_H

#include "direct/hit.h"

/* With the tracepoint's own list of probes. */
#define PERSISTENT_JUNCTION_COST	(2 * sizeof(struct persistent_junction))

/* The caller serializes those of one listener. All may sleep. */
int persistent_listener_attach(struct persistent_listener *listener, struct trace_event_call *call,
			       const struct persistent_class *class);
void persistent_listener_set(struct persistent_listener *listener, persistent_hear_t *hear);
void persistent_listener_detach(struct persistent_listener *listener);
void persistent_listeners_wait(void);
void persistent_listener_release(struct persistent_listener *listener);

#endif /* _PERSISTENT_DIRECT_JUNCTION_H */
