/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_REPORT_HISTOGRAM_H
#define PERSIST_IO_REPORT_HISTOGRAM_H

#include "base/util.h"

/* Each power of two has this many steps, so a percentile is less than 1% too high. */
#define HISTOGRAM_STEP_BITS 7
#define HISTOGRAM_STEPS ((64 - HISTOGRAM_STEP_BITS + 1) << HISTOGRAM_STEP_BITS)

/* Below 1 us, then from 1, 2, 5, 10 us and so on, and from 10000 s on. */
#define HISTOGRAM_ROWS 32

/* Nanoseconds, counted in fixed memory. A zeroed one is empty. */
struct histogram {
	u64 count;
	u64 rows[HISTOGRAM_ROWS];
	u64 steps[HISTOGRAM_STEPS];
};

/* @change is 1, or -1 to take a value back. */
void histogram_add(struct histogram *histogram, u64 value, int change);

/* At least that share of the values is no higher, and none is above @max. It must have some. */
u64 histogram_percentile(const struct histogram *histogram, u32 percent, u64 max);

/* The least value of a row. */
u64 histogram_row_start(u32 row);

/* The rows from the first with a value to the last. */
void histogram_span(const struct histogram *histogram, u32 *first, u32 *end);

#endif
