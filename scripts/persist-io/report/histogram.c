// SPDX-License-Identifier: GPL-2.0
/* Counts durations twice: in round rows for people, and in fine steps for percentiles. */
#include "report/histogram.h"

static const u64 row_starts[HISTOGRAM_ROWS] = {
	0, 1e3, 2e3, 5e3, 1e4, 2e4, 5e4, 1e5, 2e5, 5e5, 1e6, 2e6, 5e6, 1e7, 2e7, 5e7, 1e8, 2e8, 5e8,
	1e9, 2e9, 5e9, 1e10, 2e10, 5e10, 1e11, 2e11, 5e11, 1e12, 2e12, 5e12, 1e13,
};

static u32 step_of(u64 value)
{
	u32 shift;

	if (value < 1 << HISTOGRAM_STEP_BITS)
		return value;
	shift = 63 - __builtin_clzll(value) - HISTOGRAM_STEP_BITS;
	return (shift << HISTOGRAM_STEP_BITS) + (value >> shift);
}

static u64 highest_in_step(u32 step)
{
	const u32 octave = step >> HISTOGRAM_STEP_BITS, shift = octave ? octave - 1 : 0;

	return ((u64)(step - (shift << HISTOGRAM_STEP_BITS) + 1) << shift) - 1;
}

void histogram_add(struct histogram *histogram, u64 value, int change)
{
	u32 row = 0;

	while (row + 1 < HISTOGRAM_ROWS && value >= row_starts[row + 1])
		row++;
	histogram->count += change;
	histogram->rows[row] += change;
	histogram->steps[step_of(value)] += change;
}

u64 histogram_percentile(const struct histogram *histogram, u32 percent, u64 max)
{
	const u64 rank = (histogram->count * percent + 99) / 100;
	u64 below = histogram->steps[0];
	u32 step = 0;

	while (below < rank)
		below += histogram->steps[++step];
	return highest_in_step(step) < max ? highest_in_step(step) : max;
}

u64 histogram_row_start(u32 row)
{
	return row_starts[row];
}

void histogram_span(const struct histogram *histogram, u32 *first, u32 *end)
{
	*first = 0;
	*end = HISTOGRAM_ROWS;
	while (*end && !histogram->rows[*end - 1])
		--*end;
	while (*first < *end && !histogram->rows[*first])
		++*first;
}
