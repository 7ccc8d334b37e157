/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_PERFDATA_WRITE_H
#define PERSIST_IO_PERFDATA_WRITE_H

#include "base/buf.h"
#include "base/outfile.h"
#include "perfdata/blocks.h"
#include "perfdata/build_ids.h"
#include "perfdata/preface.h"
#include "perfdata/tracing_data.h"

/* Writes perf.data: the seekable format to a file, and the pipe format to a stream. */
struct perfdata {
	const struct recording *recording;
	const struct made_source *made;
	const struct outfile *file;
	struct buf out;		/* add whole records here */
	u64 flushed;
	u64 round;		/* changes whenever @out is emptied */
	struct blocks blocks;
	struct buf spare;
	struct build_ids build_ids;
	struct buf tracing_data;
	u64 attrs_offset;
	u64 data_offset;
};

/* What is known only at the end. */
struct perfdata_summary {
	u64 first_time;
	u64 last_time;
	const char *command;	/* for 'perf report --header' */
	struct buf tail;	/* from ledger_close() */
};

/* @made may be NULL. */
void perfdata_begin(struct perfdata *data, struct recording *recording,
		    const struct made_source *made, const struct outfile *file,
		    const struct preface *preface);

/*
 * Writes out the records, and lets perf process those of the round before. Returns true if
 * the next round must give all names anew.
 */
bool perfdata_end_round(struct perfdata *data);
void perfdata_finish(struct perfdata *data, const struct perfdata_summary *summary);

/* Starts a record, and returns what record_end() needs to fill in its size. */
size_t record_begin(struct buf *out, u32 type, u16 misc);
void record_end(struct buf *out, size_t start);

/* A string as records hold it: with a NUL, and padded to 8 bytes. */
void record_string(struct buf *out, const char *text);

#endif
