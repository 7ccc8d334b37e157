/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_PERFDATA_PREFACE_H
#define PERSIST_IO_PERFDATA_PREFACE_H

#include "recording/recording.h"

/* What a dump says of its records, beyond what the recording tells. */
struct preface {
	bool compress;
	bool is_whole;		/* no selection has left out any record */
	u32 (*narrowed)(const struct source *source, const void *context);	/* NARROWED_* */
	const void *context;
};

/* Adds a dump's head, from which its reader knows the machine, the events and the sources. */
void preface_add(struct buf *out, const struct recording *recording, const struct preface *preface);

#endif
