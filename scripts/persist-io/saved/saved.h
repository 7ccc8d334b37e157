/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SAVED_SAVED_H
#define PERSIST_IO_SAVED_SAVED_H

#include "base/pack.h"
#include "select/selection.h"

/*
 * Makes one recording of the dumps and perf.data files that @paths name or hold, as far as the
 * selection's window needs them. It moves that window's ends from the present to the time of
 * day. Only a new dump has any use for side-band records. Exits if no file can be read.
 */
void saved_open(struct recording *recording, const struct patterns *paths,
		struct selection *selection, bool with_sideband);

/* What the files say of one event of such a recording. */
struct saved_event {
	const struct machine_facts *facts;
	u64 saved;		/* when the newest file was made, since 1970; or 0 */
	u32 nr_files;
	u32 nr_restarts;	/* how often it was made anew between them */
	bool is_partial;	/* they hold only a selection of its records */
	struct unpack status;	/* as the dump was given it; may be empty */
};

struct saved_event saved_describe(const struct recording *event);

/* NARROWED_*, for a source of such a recording. */
u32 saved_narrowed(const struct source *source);

#endif
