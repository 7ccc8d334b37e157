/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_READ_CENSUS_H
#define _PERSISTENT_READ_CENSUS_H

#include "ring/ring.h"

struct persistent_census;

u64 persistent_census_cost(const struct persistent_ring *ring);
struct persistent_census *persistent_census_start(const struct persistent_event *event,
						  unsigned int index);
int persistent_census_read(struct persistent_census *census, struct persistent_ring_info *info);
void persistent_census_stop(struct persistent_census *census);

#endif /* _PERSISTENT_READ_CENSUS_H */
