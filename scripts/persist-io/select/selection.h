/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SELECT_SELECTION_H
#define PERSIST_IO_SELECT_SELECTION_H

#include "base/moment.h"
#include "recording/stream.h"

struct patterns {
	const char **each;
	size_t count;
};

/* Which samples the user asked for. A zeroed one takes them all. */
struct selection {
	bool is_partial;	/* there was an option */
	s64 last;
	struct moment since;
	struct moment until;
	struct patterns sources;
	struct patterns comms;
	struct cpulist *cpus;
	int *pids;
	size_t nr_pids;
};

/*
 * @option is last, since, until, event, comm, cpus or pid. Exits if @value is
 * bad. It must outlive @selection.
 */
void selection_add(struct selection *selection, const char *option, const char *value);

/*
 * As stream_open(), but stream_next() gives only the selected samples, the gaps
 * that may have held some, and all side-band records. At its end it notes if
 * nothing was selected, or the records do not reach back to the window's start.
 * The stream takes over the selection's memory. Exits if the event's records
 * cannot be selected in that way.
 */
struct stream *stream_open_selected(struct recording *recording, struct selection *selection);

#endif
