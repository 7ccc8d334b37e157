/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_PERFDATA_TOLD_MAPS_H
#define PERSIST_IO_PERFDATA_TOLD_MAPS_H

#include "base/tidmap.h"
#include "symbols/spaces.h"

/* What perf believes each process to have mapped, at this point of a dump. */
struct told_maps {
	struct spaces *spaces;
	struct tidmap processes;
	struct objects stand_ins;	/* for files that perf must not read */
};

void told_maps_init(struct told_maps *told, const struct recording *recording);

/* Takes every item. Before a sample, it adds the maps that perf lacks or has wrong. */
void told_maps_update(struct told_maps *told, struct buf *out, const struct item *item);

/* For a FORK record that the dump makes up, which leaves the process with no maps. */
void told_maps_forget(struct told_maps *told, int pid);
void told_maps_free(struct told_maps *told);

#endif
