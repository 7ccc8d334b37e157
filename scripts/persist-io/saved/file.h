/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SAVED_FILE_H
#define PERSIST_IO_SAVED_FILE_H

#include "base/counts.h"
#include "base/pack.h"
#include "perfdata/ledger.h"
#include "saved/container.h"

/* A file that states more than these is refused. */
#define MAX_EVENTS 1024
#define MAX_BOOTS 1024
#define MAX_RINGS PERSISTENT_ADOPT_MAX
#define MAX_SOURCES (4 * PERSISTENT_ADOPT_MAX)
#define MAX_FORMAT_SIZE (256 * 1024)

/* Later than any real time, and leaves room to add to it. */
#define MAX_TIME (1ULL << 62)

/* Of a gap in a file that may have held any ring's records. */
#define ANY_RING (~0U)

struct file_boot {
	struct machine_facts facts;
	const char *id;
	u64 slept;
	const char *strings;	/* printk_formats, or NULL */
};

struct file_event {
	struct persistent_info info;	/* but for its clocks */
	u32 first_ring;
	bool has_cause;
	struct cause cause;
	struct buf pauses;	/* of struct persistent_pause */
	struct unpack status;
};

struct file_ring {
	bool exists;
	int cpu;
	u32 format;
	u32 event;
	struct ring_account account;
};

struct file_kind {
	u32 event;
	u32 boot;
	const char *name;
	struct perf_event_attr attr;
	u32 state;
	u64 changed;
	u32 narrowed;
	const char *system;	/* these three are NULL without a format */
	const char *format_name;
	const char *format;
};

/* Its @source has enough for sample_parse_as(), and the file's numbers. */
struct file_source {
	struct source source;
	const struct file_kind *kind;
};

struct saved_file;

/* The two kinds of file: a dump that has our notes, and any other perf.data. */
struct file_ops {
	/* Each sample comes with its names. Their strings go in @texts, or last as the file does. */
	void (*begin)(struct saved_file *file, struct counts *texts);

	/* In order of time, with the file's own rings and sources; valid until the next call. */
	struct item *(*next)(struct saved_file *file);
	void (*end)(struct saved_file *file);

	/* These may be NULL. With them the file must stay open for as long as its items are used. */
	const struct ksym *(*ksym)(struct saved_file *file, u64 address);
	void (*note_names)(struct saved_file *file, bool only_files);
	void (*close)(struct saved_file *file);
};

/* All that is known of a file before its records are read. Every index and time is checked. */
struct saved_file {
	const struct file_ops *ops;
	struct container container;
	struct persistent_info clocks;
	bool is_ours;		/* it has our notes */
	bool is_undated;
	bool is_whole;		/* it has, or counts as lost, all of each ring's span */
	bool was_scanned;	/* its accounts took a pass over the records */
	bool is_quiet;		/* its damage has been told, or will be */

	struct file_boot *boots;
	u32 nr_boots;
	struct file_event *events;
	u32 nr_events;
	struct file_ring *rings;
	u32 nr_rings;
	struct file_kind *kinds;
	u32 nr_kinds;
	struct file_source *sources;
	u32 nr_sources;
	const struct file_source **by_id;
	u64 first_time;
	u64 last_time;

	/* As perfdata/ledger.h has them; empty in other files. */
	struct unpack ksyms;
	struct unpack file_notes;
	struct unpack all_notes;
	struct unpack bookmark;

	struct buf head;	/* what the strings point into */
	struct buf tail;
	u64 blocks_start;
	u64 blocks_end;
	struct noted *noted;
	struct foreign *foreign;
};

/* For the two kinds: adds a source of @kind, and later sorts them all. */
bool file_add_source(struct saved_file *file, const struct file_kind *kind, u64 id, int cpu, int ring);
void file_index_sources(struct saved_file *file);
const struct file_source *file_find_source(const struct saved_file *file, u64 id);

/* Whether it is one of the sums that a dump adds for 'perf sched latency', and no record. */
bool file_is_sum(const struct saved_file *file, const struct perf_event_header *record);

/* The gap that stands for a damaged part of a file. */
struct item file_damage(void);

/* Returns false if it is damaged, or its source is none of the file's. */
bool file_parse_record(const struct saved_file *file, const struct perf_event_header *record,
		       struct sample *sample);
void file_free(struct saved_file *file);

#endif
