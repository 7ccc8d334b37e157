/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_RAS_SUMMARY_H
#define PERSIST_IO_RAS_SUMMARY_H

#include "ras/error.h"
#include "recording/stream.h"

/* Errors counted by where they were. A zeroed one is empty. */
struct ras_summary {
	struct ras_row *rows;
	size_t nr_rows;
	u64 total[NR_SEVERITIES];
	u64 lost;		/* or PERSISTENT_UNKNOWN */
};

void ras_summary_add(struct ras_summary *summary, struct ras_error *error);
void ras_summary_print(struct buf *out, struct ras_summary *summary, bool json);
void ras_summary_free(struct ras_summary *summary);

#endif
