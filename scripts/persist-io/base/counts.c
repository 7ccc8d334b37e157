// SPDX-License-Identifier: GPL-2.0
/* Counts things by name. In a tree, since traced processes choose the names, and could collide. */
#include <search.h>
#include <stdlib.h>

#include "base/counts.h"

static int compare_keys(const void *first, const void *second)
{
	const struct count *a = first, *b = second;
	int order;

	if (a->group != b->group)
		return a->group < b->group ? -1 : 1;
	order = strcmp(a->name, b->name);
	return order ? order : (a->id > b->id) - (a->id < b->id);
}

struct count *counts_get(struct counts *counts, u32 group, int id, const char *name)
{
	size_t size = sizeof(struct count) + strlen(name) + 1;
	struct count **found, *count;

	if (counts->key_room < size) {
		counts->key = xreallocarray(counts->key, size, 1);
		counts->key_room = size;
	}
	*counts->key = (struct count){ .index = counts->length, .group = group, .id = id };
	strcpy(counts->key->name, name);
	found = tfind(counts->key, &counts->tree, compare_keys);
	if (found)
		return *found;

	count = memcpy(xcalloc(size, 1), counts->key, size);
	if (!tsearch(count, &counts->tree, compare_keys))
		die("out of memory");
	/* The array is full whenever its length is a power of two. */
	if (!(counts->length & (counts->length - 1)))
		counts->all = xreallocarray(counts->all, 2 * counts->length, sizeof(*counts->all));
	counts->all[counts->length++] = count;
	return count;
}

static int by_name(const void *a, const void *b)
{
	return compare_keys(*(struct count *const *)a, *(struct count *const *)b);
}

static int by_value(const void *first, const void *second)
{
	const struct count *a = *(struct count *const *)first, *b = *(struct count *const *)second;

	if (a->group == b->group && a->value != b->value)
		return a->value > b->value ? -1 : 1;
	return compare_keys(a, b);
}

void counts_sort_by_name(struct counts *counts)
{
	if (counts->length)
		qsort(counts->all, counts->length, sizeof(*counts->all), by_name);
}

void counts_sort_by_value(struct counts *counts)
{
	if (counts->length)
		qsort(counts->all, counts->length, sizeof(*counts->all), by_value);
}

void counts_free(struct counts *counts)
{
	tdestroy(counts->tree, free);
	free(counts->all);
	free(counts->key);
}
