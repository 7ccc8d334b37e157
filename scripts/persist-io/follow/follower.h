/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_FOLLOW_FOLLOWER_H
#define PERSIST_IO_FOLLOW_FOLLOWER_H

#include "select/filter.h"

struct cursor;
struct follower;

/* What to follow, and what to do with it. */
struct following {
	struct recording *events;	/* open, with their sources not yet loaded */
	size_t nr_events;
	struct selection *selection;	/* of their records, or NULL; a tail takes no cursor */
	const char *cursor;	/* the file that keeps the place, or NULL */
	bool once;		/* stop at the present end */
	bool finishes_pass;	/* a signal does not cut the backlog short */
	bool marks_pauses;	/* fill in the @paused of samples */
	int output;		/* a descriptor to watch for the loss of its reader, or -1 */
	void *context;		/* for the calls below */

	/* Optional. The cursor has been accepted, and the events' sources are loaded. */
	void (*start)(void *context);

	/*
	 * An item of @recording, valid during the call. Side-band items may come
	 * again after a resume. Returns true to ask for a flush, as when a buffer is full.
	 */
	bool (*item)(void *context, struct recording *recording, const struct item *item);

	/* Writes out all items so far, or exits. The cursor passes them only after this. */
	void (*flush)(void *context);

	/*
	 * Optional, for a set of events that changes. It comes before each pass over
	 * the rings, and then there is a pass at least once a second. Returns true
	 * to be called again straight after this pass.
	 */
	bool (*review)(void *context, struct follower *follower);
};

/*
 * Gives every item of the events, merged by time, until SIGTERM, SIGINT or
 * SIGHUP, for which it sets handlers, or until the selection's window is past.
 * It also takes SIGALRM. Exits on any error.
 */
void follower_run(const struct following *following);

/* These two are for review(). The first loads the event's sources, if need be. */
void follower_add(struct follower *follower, struct recording *recording);
void follower_remove(struct follower *follower, const struct recording *recording);

/* So are these, if there is a cursor. A change to it is saved after the next flush. */
struct cursor *follower_cursor(struct follower *follower);
void follower_cursor_has_changed(struct follower *follower);

/* A kill or a full disk may have left half a line on stdout. If so, adds a newline to @out. */
void follower_mend_output(struct buf *out);

#endif
