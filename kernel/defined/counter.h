/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_DEFINED_COUNTER_H
#define _PERSISTENT_DEFINED_COUNTER_H

#include "defined/state.h"

void persistent_counter_describe(const struct persistent_tap *tap, struct perf_event_attr *attr);
bool persistent_counter_takes_all(const struct persistent_tap *tap);
struct perf_event *persistent_counter_open(const struct persistent_tap *tap, bool selects,
					   unsigned int cpu);
int persistent_counter_refuse(const struct persistent_tap *tap, unsigned int cpu, int err,
			      struct persistent_refusal *why);
struct perf_event *persistent_unwinder_open(u16 *max_stack);
void persistent_counters_begin_release(void);
void persistent_counter_release(struct perf_event *perf);
void persistent_counters_end_release(void);

#endif /* _PERSISTENT_DEFINED_COUNTER_H */
