/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SELECT_WINDOW_H
#define PERSIST_IO_SELECT_WINDOW_H

#include "recording/timebase.h"
#include "select/selection.h"

/* A selection's span of time on one event's clock, both ends included. */
struct window {
	struct timebase time;
	s64 since;
	s64 until;
	bool has_start;
	bool start_is_wall;	/* it was not given on the records' clock */
	bool end_is_wall;
	u64 slept;		/* the most by which a record can be older than it seems */
	bool was_unsure;
	u64 oldest;		/* of all the samples met; 0 before the first */
	u64 newest;
};

/* Finds what --last counts back from, which is one moment for all the recordings. */
void window_prepare(struct selection *selection, const struct recording *recordings, size_t count);

/* Exits if the window ends before it starts. */
void window_init(struct window *window, const struct selection *selection,
		 const struct recording *recording);

/* Whether anything between two times on the records' clock may lie in the window. */
bool window_meets(const struct window *window, u64 from, u64 to);

/* Tells of a sample that a reader passes over without reading it. */
void window_count_in(struct window *window, u64 time);

/* window_meets() for a sample. Give it all that are read. */
bool window_takes(struct window *window, u64 time);

/* After the last sample: says if a suspend has blurred the window's ends. */
void window_note_doubt(const struct window *window);

/* And if it has met all the samples: says what the records cannot tell about the window. */
void window_note(struct window *window, bool any_selected);

#endif
