/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_DECODE_COMMS_H
#define PERSIST_IO_DECODE_COMMS_H

#include "base/tidmap.h"
#include "recording/stream.h"
#include "recording/timebase.h"

/* One event's records say nothing of another's: it may have missed an exec, or been stopped. */
struct event_comms {
	struct tidmap threads;
	u64 era;		/* counts the gaps in which a new name may have been lost */
};

/* The names of threads, for rings whose samples have none. */
struct comms {
	struct timebase time;
	struct event_comms *events;
	char idle[COMM_SIZE];
};

/* The event's sources must be loaded. */
void comms_init(struct comms *comms, const struct recording *recording);
void comms_free(struct comms *comms);

/* Give it every item that is not a sample, in the stream's order. */
void comms_learn(struct comms *comms, const struct item *item);

/* The name of an item's thread, in the form of its @comm; valid until the next call. */
const char *comms_find(struct comms *comms, const struct item *item);

#endif
