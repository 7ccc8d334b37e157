/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_PERFDATA_MMAP_RECORDS_H
#define PERSIST_IO_PERFDATA_MMAP_RECORDS_H

#include "recording/sideband.h"

/* Adds an MMAP2 record, at the time of the sample @place. */
void maps_add(struct buf *out, u16 misc, const struct mapping *mapping, const char *path,
	      const struct sample *place);

/* Adds MMAP2 records for the kernel and its modules, which perf takes before any sample. */
void maps_add_kernel(struct buf *out, const struct source *source);

#endif
