/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SAVED_FOREIGN_H
#define PERSIST_IO_SAVED_FOREIGN_H

#include "decode/comms.h"
#include "saved/labels.h"
#include "saved/local.h"
#include "saved/perf_header.h"
#include "symbols/symbols.h"

/* A perf.data file with no notes of ours: perf record's, or a dump of version 1. */
struct foreign {
	struct perf_header header;
	struct local_machine local;
	struct buf losses;	/* of struct item: the gaps that a dump of version 1 tells in words */
	bool has_lost;		/* perf did, and side-band records may have gone too */

	/* The file as an adopted event, whose side-band records give the names. */
	struct recording recording;
	struct saved_file *file;
	struct symbols *symbols;
	struct comms comms;
	struct labels labels;
	struct sorter *sorter;
};

extern const struct file_ops foreign_ops;

/* Returns false unless @record is a sample, a loss or a side-band record. The ring is by CPU. */
bool foreign_item(const struct saved_file *file, const struct perf_event_header *record,
		  struct item *item);

#endif
