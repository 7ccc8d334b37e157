/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_PERFDATA_TOLD_TASKS_H
#define PERSIST_IO_PERFDATA_TOLD_TASKS_H

#include "decode/comms.h"
#include "perfdata/sched_records.h"
#include "perfdata/told_maps.h"
#include "perfdata/write.h"

/* What a dump has told perf about each thread so far. */
struct tasks {
	struct comms comms;
	struct tidmap told;
	struct told_maps maps;
	const struct sched_records *sched;
	const struct perfdata *data;
	u64 round;		/* of @data, in which @nr_blanks were left */
	u32 nr_blanks;		/* COMM records that still lack their pid */
};

/* The records will go to the buffer of @data. */
void tasks_init(struct tasks *tasks, const struct recording *recording,
		const struct sched_records *sched, const struct perfdata *data);

/*
 * Takes every item, and adds the records that perf must see before it, if there
 * are any. A record's source must be one that is in the dump.
 */
void tasks_introduce(struct tasks *tasks, struct buf *out, const struct item *item);

/* Whether the round should go on for now, since a later sample may complete one of its records. */
bool tasks_hold_round(const struct tasks *tasks);
void tasks_free(struct tasks *tasks);

#endif
