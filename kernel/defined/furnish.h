/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_DEFINED_FURNISH_H
#define _PERSISTENT_DEFINED_FURNISH_H

#include "defined/state.h"

/* The event's lock is held. */
u64 persistent_cpu_cost(const struct persistent_event *event);
int persistent_furnish_cpu(struct persistent_event *event, unsigned int cpu, const char *word,
			   struct persistent_refusal *why);

bool persistent_needs_maps(const struct persistent_event *event,
			   const struct persistent_source *source);
u64 persistent_maps_size(u64 ring_size, unsigned int nr_cpus);
u64 persistent_mirror_size(const struct persistent_event *event, u64 size);
int persistent_maps_prepare(struct persistent_event *event, u64 size, const char *word,
			    struct persistent_refusal *why);
void persistent_maps_commit(struct persistent_event *event, u64 size);
void persistent_maps_discard(struct persistent_event *event);

#endif /* _PERSISTENT_DEFINED_FURNISH_H */
