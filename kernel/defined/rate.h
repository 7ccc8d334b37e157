/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_DEFINED_RATE_H
#define _PERSISTENT_DEFINED_RATE_H

#include "defined/state.h"

/* Every PMU takes this, though some want a multiple of 16, or no less than 144. */
#define PERSISTENT_FIRST_PERIOD	4096

bool persistent_rate_is_ours(const struct persistent_tap *tap);
void persistent_rate_steer(struct persistent_counter *counter, struct perf_event *perf);

void persistent_rates_init(struct persistent_event *event);
void persistent_rates_watch(struct persistent_event *event);
void persistent_rates_exit(struct persistent_event *event);

#endif /* _PERSISTENT_DEFINED_RATE_H */
