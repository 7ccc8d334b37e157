/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_PERFDATA_TOLD_NAMES_H
#define PERSIST_IO_PERFDATA_TOLD_NAMES_H

#include "base/counts.h"
#include "perfdata/known.h"
#include "symbols/symbols.h"

/* Gives a dump's reader the names of each sample: its thread's, its cgroup's and its code's. */
struct told_names {
	const struct recording *recording;
	struct symbols *symbols;
	struct known known;
	struct counts texts;	/* the value is 1 once the text has been given */
	struct buf steps;
};

void told_names_init(struct told_names *told, struct recording *recording);

/* Takes every item. For a sample, whose thread is @comm or NULL, it adds the note that must precede it. */
void told_names_add(struct told_names *told, struct buf *out, const struct item *item,
		    const char *comm);

/* Before a fresh block. */
void told_names_forget(struct told_names *told);
void told_names_free(struct told_names *told);

/* The ring that a reader takes a sample to be from, unless it is told. */
u32 likely_ring(const struct known *known, const struct sample *sample, u32 first_ring);

#endif
