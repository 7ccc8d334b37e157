/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_DEFINED_PRODUCER_H
#define _PERSISTENT_DEFINED_PRODUCER_H

#include "uapi/perf_persistent.h"

struct perf_event_attr;
struct persistent_hold;

int persistent_create_for_kernel(const char *text, const struct perf_event_attr *attr,
				 enum persistent_origin origin, struct persistent_hold *hold,
				 struct persistent_refusal *why);
int persistent_create(const char *text, void *hold, struct persistent_refusal *why);

#endif /* _PERSISTENT_DEFINED_PRODUCER_H */
