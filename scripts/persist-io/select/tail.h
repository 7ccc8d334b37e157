/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SELECT_TAIL_H
#define PERSIST_IO_SELECT_TAIL_H

#include "recording/stream.h"

/* Delays items, in their order, until it is known which samples are the last. */
struct tail {
	u64 wanted;		/* set this, and zero the rest */
	u64 count;		/* of the selected samples in the queue */
	bool is_complete;	/* for the caller to set, after the last tail_add() */
	struct held *first;
	struct held *last;
	struct held *taken;
};

/* It takes a copy. Call tail_take() after each, until that gives NULL. */
void tail_add(struct tail *tail, const struct item *item);

/*
 * The next item whose fate is known, valid until the next call; or NULL. A sample or gap
 * from before the tail has @is_unselected set.
 */
struct item *tail_take(struct tail *tail);
void tail_free(struct tail *tail);

#endif
