/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SAVED_PERF_HEADER_H
#define PERSIST_IO_SAVED_PERF_HEADER_H

#include "saved/file.h"

/* What perf's own header says, beyond what goes into the file's tables. A zeroed one is empty. */
struct perf_header {
	struct counts strings;	/* owns all the texts, also the file's */
	struct buf attrs;	/* until the kinds are settled */
	const char *command;	/* its words, with blanks between; or NULL */
	bool has_clock;
	bool is_folder;		/* the records are in other files */
	struct counts formats;	/* by id, with no name; see perf_header.c */
	struct counts build_ids;	/* by path */
	struct buf ids;		/* of struct build_id, by the index of that count */
};

/* From a file's header and its features. A pipe's form has them in records. */
void perf_header_read(struct perf_header *header, struct saved_file *file);

/*
 * Takes each record with a type of perf's files, and @extra_at from struct perf_records.
 * The attributes must come before any other.
 */
void perf_header_take(struct perf_header *header, struct saved_file *file,
		      const struct perf_event_header *record, u64 extra_at);

/* Makes the file's kinds and sources, if it has none yet. Returns false if there are none. */
bool perf_header_settle(struct perf_header *header, struct saved_file *file);

/* Once all has been taken: gives the tracepoints their formats. */
void perf_header_finish(struct perf_header *header, struct saved_file *file);

/* NULL if the header has none for that path, or several. */
const struct build_id *perf_header_build_id(struct perf_header *header, const char *path);
void perf_header_free(struct perf_header *header);

#endif
