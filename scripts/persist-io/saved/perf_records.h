/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SAVED_PERF_RECORDS_H
#define PERSIST_IO_SAVED_PERF_RECORDS_H

#include <linux/perf_event.h>
#include <stdint.h>

#include "saved/container.h"

/* The records of any perf.data, in the file's order and unpacked. Start with { file, at }. */
struct perf_records {
	struct container *file;
	u64 at;
	u64 extra_at;		/* of what follows the record in hand, and is not in its size */
	bool is_damaged;	/* at @at, so that nothing more can be read */
	bool is_cut;

	struct ZSTD_DCtx_s *unpacker;
	struct buf unpacked;
	size_t used;
	u64 record[(UINT16_MAX + 1) / sizeof(u64) + 1];
};

/* Aligned, with a NUL after it, and the caller's to change until the next call; or NULL. */
struct perf_event_header *perf_records_next(struct perf_records *records);
void perf_records_free(struct perf_records *records);

#endif
