/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SELECT_FILTER_H
#define PERSIST_IO_SELECT_FILTER_H

#include "recording/stream.h"
#include "select/selection.h"

/*
 * As stream_open(), but stream_next() gives only the selected samples, the gaps
 * that may have held some, and all side-band records. At its end it notes if
 * nothing was selected, or the records do not reach back to the window's start.
 * @selection must outlive the stream. Exits if the records cannot be selected in that way.
 */
struct stream *stream_open_selected(struct recording *recording, struct selection *selection);

/*
 * Who had a CPU, and since when, is told by records that a selection leaves out. A reader that
 * measures intervals sets @keeps_unselected in the selection before the stream is opened. It
 * then gets every sample and gap, also from before and after the window, with @is_unselected
 * set on those that it would have missed; and it chooses what to report with these four.
 * They say yes on a stream with no selection. -e and --where show only in @is_unselected.
 */

/* By --pid and --comm. Give -1 for an id that is not known, and NULL for such a name. */
bool stream_selects_task(const struct stream *stream, int pid, int tid, const char *comm);
bool stream_selects_cgroup(const struct stream *stream, const char *cgroup);
bool stream_selects_cpu(const struct stream *stream, int cpu);

/* Whether any of the span is in the window, or the tail. It must end by the latest item. */
bool stream_selects_time(const struct stream *stream, u64 from, u64 to);

/* stream_open_selected() in steps, for a reader with many passes. --tail is left to it. */
struct filter;

/* Once, for all the recordings that the selection is to be applied to, with their sources loaded. */
void filter_prepare(struct selection *selection, const struct recording *recordings, size_t count);
struct filter *filter_open(const struct recording *recording, const struct selection *selection);

/*
 * Finds where to start in a ring of a single event, so as to skip most of what lies before the
 * window or the tail. Returns false if all of the ring is to be read.
 */
bool filter_locate(struct filter *filter, const struct recording *event, u32 ring,
		   struct persistent_position *start);

/* Give it every item. It passes a gap that is only needed for names, with @is_unselected set. */
bool filter_takes(struct filter *filter, struct item *item);

/* Whether all from @time on, on the records' clock, is after the window. */
bool filter_is_past(const struct filter *filter, u64 time);

/* Nanoseconds from @time until the window is past. A window with no end has centuries left. */
u64 filter_time_left(const struct filter *filter, u64 time);
void filter_close(struct filter *filter);

#endif
