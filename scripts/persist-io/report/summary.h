/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_REPORT_SUMMARY_H
#define PERSIST_IO_REPORT_SUMMARY_H

#include "base/counts.h"
#include "report/report.h"

struct source_summary {
	const char *name;
	const struct recording *event;
	u32 kind;		/* settles the order of equals */
	u64 records;
	u64 events;		/* the sum of their periods */

	/* Empty unless it is a profile. */
	struct counts symbols;
};

/* Every list has the most records first. An unknown name is empty. */
struct summary {
	struct report *report;
	u64 top;		/* how many services, names, processes and symbols to show */
	struct source_summary *sources;	/* those with records */
	u32 nr_sources;
	u32 *rows;		/* by kind: its place in @sources plus 1, until they are sorted */
	u32 nr_rows;
	struct counts processes;	/* the id is the pid */
	struct counts comms;
	struct counts comm_pids;	/* the same names, with how many pids had each */
	struct counts services;
	struct counts objects;		/* unsorted; the id says whether it is the kernel's */
};

static inline const struct count *object_of(const struct summary *summary,
					    const struct count *symbol)
{
	return summary->objects.all[symbol->id];
}

static inline u64 pids_of(struct summary *summary, const struct count *comm)
{
	return counts_get(&summary->comm_pids, 0, 0, comm->name)->value;
}

static inline size_t shown_of(const struct summary *summary, const struct counts *counts)
{
	return counts->length < summary->top ? counts->length : summary->top;
}

/* Reads all of the report's items. */
void summary_read(struct summary *summary, struct report *report, u64 top);
void summary_free(struct summary *summary);

/* The members that tell of a report as a whole: its name, span and loss. */
void summary_json_heading(struct json *json, struct report *report);

#endif
