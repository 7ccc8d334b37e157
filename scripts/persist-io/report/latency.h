/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_REPORT_LATENCY_H
#define PERSIST_IO_REPORT_LATENCY_H

#include "base/tidmap.h"
#include "report/blame.h"
#include "report/histogram.h"

/* A wait, with all that explains it. */
struct incident {
	struct interval wait;	/* without what it points to */
	struct blame blame;	/* of a wait for a CPU */
	struct frame *frames;	/* leaf first */
	size_t depth;
};

static inline u64 incident_length(const struct incident *incident)
{
	return incident->wait.to - incident->wait.from;
}

/* The waits of one topic. */
struct section {
	bool is_told;		/* the records can tell something of it */
	bool is_measured;	/* and not only of slow waits */
	struct histogram histogram;
	u64 max_measured;
	u64 only_slow;		/* how many waits are not in @histogram */
	u64 max;
	struct incident **worst;	/* a heap while reading; then the longest first */
	u32 nr_worst;
	u32 room;
	struct buf notes;	/* what the figures leave out: sentences, each ended by a NUL */
};

/* The first topics, which have waits. */
#define NR_SECTIONS TOPIC_IRQ

struct latency {
	struct report *report;
	struct waits *waits;
	u64 top;
	struct section sections[NR_SECTIONS];
	struct tidmap undecided;	/* waits of threads whose process is not yet known */
	u64 pauses;
	bool has_switches;
	bool has_interrupts;
	bool has_throttles;

	const struct recording *frozen;	/* the event with a trigger, or NULL */
	struct cause trigger;
	bool trigger_is_wait;
	struct incident *incident;	/* the trigger's wait, if the records have it */
};

/* Reads all of the report's items. */
struct latency *latency_read(struct report *report, u64 default_top);
void latency_free(struct latency *latency);

/* In latency_notes.c: once all is read, decides what each section can tell. */
void latency_judge(struct latency *latency);

#endif
