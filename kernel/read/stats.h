/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_READ_STATS_H
#define _PERSISTENT_READ_STATS_H

#include "ring/ring.h"

int persistent_ring_stats(const struct persistent_event *event, const struct persistent_ring *ring,
			  struct persistent_ring_info *info);

#endif /* _PERSISTENT_READ_STATS_H */
