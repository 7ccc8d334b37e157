/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_RAS_COPIES_H
#define PERSIST_IO_RAS_COPIES_H

#include "recording/stream.h"

#define RAS_SIGHTINGS 256

/* The latest errors, and the events that have had each. A zeroed one is empty. */
struct ras_copies {
	struct sighting {
		u64 digest;
		u64 time;
		int cpu;
		u32 *events;
		size_t nr_events;
	} sightings[RAS_SIGHTINGS];
	size_t next;
};

/* Whether another event has already given this very error. If not, it is remembered. */
bool ras_is_copy(struct ras_copies *copies, const struct recording *recording,
		 const struct item *item);
void ras_copies_free(struct ras_copies *copies);

#endif
