/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_CORE_RINGS_H
#define _PERSISTENT_CORE_RINGS_H

struct persistent_compact;
struct persistent_event;
struct persistent_refusal;
struct persistent_ring;

struct persistent_compact *persistent_ring_make(struct persistent_event *event, unsigned int cpu,
						u64 size);
u64 persistent_rings_extent(unsigned int nr, u64 size);
int persistent_rings_refuse(const struct persistent_event *event, unsigned int nr, u64 size,
			    const char *word, struct persistent_refusal *why);
struct persistent_ring *persistent_ring_get(const struct persistent_event *event,
					    unsigned int index);
void persistent_ring_put(struct persistent_ring *ring);

#endif /* _PERSISTENT_CORE_RINGS_H */
