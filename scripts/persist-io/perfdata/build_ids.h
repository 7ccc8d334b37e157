/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_PERFDATA_BUILD_IDS_H
#define PERSIST_IO_PERFDATA_BUILD_IDS_H

#include "base/buf.h"
#include "base/counts.h"

/* The table of files and their build ids, as perf.data's header has it. A zeroed one is empty. */
struct build_ids {
	struct buf table;
	struct counts seen;
};

/* Takes those of the PERF_RECORD_MMAP2 among @length bytes of whole records. */
void build_ids_gather(struct build_ids *ids, const char *records, size_t length);
void build_ids_free(struct build_ids *ids);

#endif
