/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_PERFDATA_MMAP_RECORDS_H
#define PERSIST_IO_PERFDATA_MMAP_RECORDS_H

#include "recording/sideband.h"

/* Adds an MMAP2 record, at the time of the sample @place. */
void maps_add(struct buf *out, u16 misc, const struct mapping *mapping, const char *path,
	      const struct sample *place);

/* The kernel's image, and a module's code. perf takes a record with no time at once. */
void maps_add_image(struct buf *out, const struct kernel_code *code, u64 length,
		    const struct source *source);
void maps_add_module(struct buf *out, const struct kernel_module *module, u64 length,
		     const struct sample *place);

/* The image and every module of @code, or of the source's machine, for all times. */
void maps_add_all_code(struct buf *out, const struct kernel_code *code, const struct source *source);
void maps_add_kernel(struct buf *out, const struct source *source);

#endif
