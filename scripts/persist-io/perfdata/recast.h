/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_PERFDATA_RECAST_H
#define PERSIST_IO_PERFDATA_RECAST_H

#include "recording/stream.h"

/*
 * Chooses the kinds that a dump describes, and changes their attributes to ones
 * that perf accepts together. Returns a source for records that have no other.
 */
const struct source *recast_kinds(struct recording *recording);

/*
 * Adds a record as its kind's attribute now describes it. @place is the item's
 * sample, with a source that is in the dump. Returns false if it grows too large.
 */
bool recast_record(struct buf *out, const struct item *item, const struct sample *place);

/* Whether recast_record() would succeed. */
bool recast_fits(const struct item *item, const struct sample *place);

#endif
