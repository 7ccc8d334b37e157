/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_DEFINED_TAP_H
#define _PERSISTENT_DEFINED_TAP_H

#include "defined/state.h"

/* A tap's part on one CPU, with its kernel counter. */
static inline size_t persistent_counter_cost(const struct persistent_source *source)
{
	return sizeof(struct persistent_counter) + (source->class ? 0 : sizeof(struct perf_event));
}

/* All these need the event's lock, or that nobody else can reach the event. */
u64 persistent_tap_cost(const struct persistent_source *source, unsigned int nr_cpus);
struct persistent_tap *persistent_tap_alloc(struct persistent_event *event,
					    struct persistent_source *source, unsigned int index);
int persistent_tap_install(struct persistent_tap *tap, unsigned int cpu);
void persistent_tap_free(struct persistent_tap *tap);

int persistent_tap_prepare(struct persistent_tap *tap, bool selects,
			   struct persistent_refusal *why);
void persistent_tap_commit(struct persistent_tap *tap, bool selects);
void persistent_tap_shut(struct persistent_tap *tap);
void persistent_tap_tidy(struct persistent_tap *tap);
void persistent_tap_close(struct persistent_tap *tap);
int persistent_tap_reopen(struct persistent_tap *tap, unsigned int cpu,
			  struct persistent_refusal *why);

struct trace_event_call *persistent_tap_tracepoint(const struct persistent_tap *tap);

#endif /* _PERSISTENT_DEFINED_TAP_H */
