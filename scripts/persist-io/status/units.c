// SPDX-License-Identifier: GPL-2.0
/* Sizes, times and counts as text for people. */
#include "base/escape.h"
#include "status/units.h"

void add_size(struct buf *out, u64 bytes)
{
	const char *unit = "KMGT";
	double value = bytes / 1024.0;

	for (; value >= 1024 && unit[1]; unit++)
		value /= 1024;
	buf_printf(out, "%.*f%c", value < 10 && value != (u64)value, value, *unit);
}

void add_duration(struct buf *out, u64 time)
{
	u64 seconds = time / NSEC_PER_SEC, minutes = seconds / 60, hours = minutes / 60;

	if (hours >= 24)
		buf_printf(out, "%llud%02lluh", hours / 24, hours % 24);
	else if (hours)
		buf_printf(out, "%lluh%02llum", hours, minutes % 60);
	else if (minutes)
		buf_printf(out, "%llum%02llus", minutes, seconds % 60);
	else if (seconds)
		buf_printf(out, "%.1fs", (double)time / NSEC_PER_SEC);
	else
		buf_printf(out, "%.3gms", time / 1000 < 999500 ? time / 1e6 : 999);
}

void add_label(struct buf *out, const char *label)
{
	buf_printf(out, "\n%-12s", label);
}

bool sum_hits(const struct activity *activity, u64 *hits)
{
	bool found = false;

	*hits = 0;
	for (u32 i = 0; i < activity->nr_sources; i++) {
		if (activity->counts[i].unit != COUNTS_HITS)
			continue;
		*hits += activity->counts[i].total;
		found = true;
	}
	return found;
}

void add_amount(struct buf *out, const struct source_count *count, u64 amount)
{
	if (count->unit == COUNTS_NANOSECONDS)
		add_duration(out, amount);
	else
		buf_unsigned(out, amount);
}

bool add_other_counts(struct buf *out, const struct activity *activity)
{
	u32 found = 0;

	for (u32 i = 0; i < activity->nr_sources; i++) {
		const struct source_count *count = &activity->counts[i];

		if (count->unit == COUNTS_HITS || found++)
			continue;
		add_amount(out, count, count->total);
		buf_str(out, " of ");
		text_string(out, count->name);
	}
	if (found > 1)
		buf_printf(out, ",+%u", found - 1);
	return found;
}
