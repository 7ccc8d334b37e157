/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_PERFDATA_TOLD_TASKS_H
#define PERSIST_IO_PERFDATA_TOLD_TASKS_H

#include "decode/comms.h"
#include "perfdata/told_maps.h"

/* What a dump has told perf about each thread so far. */
struct tasks {
	struct comms comms;
	struct tidmap told;
	struct told_maps maps;
};

void tasks_init(struct tasks *tasks, const struct recording *recording);

/*
 * Takes every item, and adds the records that perf must see before it, if there
 * are any. A record's source must be one that is in the dump.
 */
void tasks_introduce(struct tasks *tasks, struct buf *out, const struct item *item);
void tasks_free(struct tasks *tasks);

#endif
