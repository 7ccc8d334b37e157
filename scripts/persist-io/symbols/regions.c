// SPDX-License-Identifier: GPL-2.0
/* The layout of a process's code. */
#include <stdlib.h>

#include "symbols/regions.h"

static size_t first_ending_after(const struct regions *regions, u64 address)
{
	size_t low = 0, high = regions->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (regions->region[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void regions_add(struct regions *regions, const struct region *region)
{
	size_t first = first_ending_after(regions, region->start), after = first, count = 0;
	struct region pieces[3], *all = regions->region;

	if (region->start >= region->end)
		return;
	while (after < regions->count && all[after].start < region->end)
		after++;
	if (first < after && all[first].start < region->start) {
		pieces[count] = all[first];
		pieces[count++].end = region->start;
	}
	pieces[count++] = *region;
	if (first < after && all[after - 1].end > region->end) {
		pieces[count] = all[after - 1];
		pieces[count].offset += region->end - pieces[count].start;
		pieces[count++].start = region->end;
	}

	all = xreallocarray(all, regions->count + count, sizeof(*all));
	memmove(all + first + count, all + after, (regions->count - after) * sizeof(*all));
	memcpy(all + first, pieces, count * sizeof(*all));
	regions->region = all;
	regions->count += count - (after - first);
}

void regions_add_all(struct regions *regions, const struct regions *from)
{
	for (size_t i = 0; i < from->count; i++)
		regions_add(regions, &from->region[i]);
}

const struct region *regions_find(const struct regions *regions, u64 address)
{
	size_t index = first_ending_after(regions, address);

	if (index == regions->count || regions->region[index].start > address)
		return NULL;
	return &regions->region[index];
}

void regions_clear(struct regions *regions)
{
	free(regions->region);
	*regions = (struct regions){};
}
