/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_CORE_RINGS_H
#define _PERSISTENT_CORE_RINGS_H

struct persistent_event;
struct persistent_ring;

struct persistent_ring *persistent_ring_get(const struct persistent_event *event,
					    unsigned int index);
void persistent_ring_put(struct persistent_ring *ring);

#endif /* _PERSISTENT_CORE_RINGS_H */
