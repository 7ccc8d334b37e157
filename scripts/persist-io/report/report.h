/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_REPORT_REPORT_H
#define PERSIST_IO_REPORT_REPORT_H

#include "base/outfile.h"
#include "print/render.h"
#include "report/service.h"
#include "symbols/symbols.h"

/* Records, and what is missing among them. */
struct coverage {
	u64 records;
	bool has_times;
	u64 first_time;
	u64 last_time;
	struct gap gap;		/* the sum of all */
};

/* What keeps hits of a source from being recorded, as far as that is known. */
struct narrowing {
	bool is_filtered;
	bool is_scoped;		/* to a process or a cgroup */
};

/* One pass over a recording's selected records, for any form of report. */
struct report {
	const struct recording *recording;
	struct stream *stream;
	struct renderer renderer;	/* for the names of sources and threads */
	struct symbols *symbols;
	struct services services;
	struct item named;
	u64 top;		/* how many of each thing to list; 0 leaves it to the form */
	bool off_cpu;		/* stacks are weighted by their time off the CPU */
	bool no_idle;		/* report_next() leaves out the idle tasks' samples */
	bool by_service;	/* stacks start with their service */
	struct report *old;	/* what --diff compares it with, which has no output; or NULL */
	struct buf out;		/* on its way to @file */
	const struct outfile *file;
	struct narrowing (*narrowing)(const struct source *source);

	/* May be NULL. It gets every item, before any is left out. */
	void (*watch)(void *watcher, const struct item *item);
	void *watcher;

	/* Of the items so far. */
	struct coverage total;
	struct coverage *places;	/* by place_of_cpu() */
	u32 nr_places;
	struct coverage *events;	/* by part, if the recording is merged */
};

/* Place 0 is for what belongs to no known CPU. */
static inline u32 place_of_cpu(int cpu)
{
	return cpu < 0 ? 0 : cpu + 1;
}

static inline int cpu_of_place(u32 place)
{
	return (int)place - 1;
}

static inline bool coverage_is_empty(const struct coverage *coverage)
{
	return !coverage->records && gap_is_empty(&coverage->gap);
}

static inline bool sample_has_time(const struct sample *sample)
{
	return sample->source->attr.sample_type & PERF_SAMPLE_TIME;
}

/* @stream and @file stay the caller's. */
void report_init(struct report *report, struct recording *recording, struct stream *stream,
		 const struct outfile *file);
void report_free(struct report *report);

/*
 * The next gap, or sample with its @comm if that can be known; NULL at the end.
 * A form that has called stream_give_pauses() gets those too, and so does one with waits.
 */
const struct item *report_next(struct report *report);

/* Not escaped. */
const char *report_source_name(struct report *report, const struct source *source);

/* A thread's name as reports group it: the CPUs' idle tasks are one. Empty if unknown. */
const char *report_comm(const struct item *item);

/* The symbol, or else the file's name in brackets; not escaped. */
void report_add_frame(struct buf *out, const struct frame *frame);

/* In words: when the first and last record were made. They must have times. */
void report_add_span(struct buf *out, struct report *report);

/* Its name, how many records it had, and any span; escaped. */
void report_add_heading(struct buf *out, struct report *report);

/* A form whose output can be long calls this now and then. */
void report_flush_if_full(struct report *report);

/* For a form that does not tell of them itself: notes the losses, and a lack of records. */
void report_note_coverage(const struct report *report);

#endif
