/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_ROOM_H
#define PERSIST_IO_CREATE_ROOM_H

#include "base/util.h"

/* What perf is about to allocate for an event that is then adopted. */
struct demand {
	u64 rings;
	u64 ring_size;
	u64 other;		/* more bytes that the event will be charged */
	u64 passing;		/* bytes that are needed only until the adoption */
};

bool room_for(const struct demand *demand);

/* Whether half of max_memory, and half of what the machine can spare, would still be free. */
bool ample_room_for(const struct demand *demand);

/* Refuses with ENOMEM if max_memory or the machine has no room for it. */
void need_room(const struct demand *demand);

#endif
