/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_BASE_COUNTS_H
#define PERSIST_IO_BASE_COUNTS_H

#include "base/util.h"

/* A count of one thing, which two numbers and a name identify. */
struct count {
	u64 value;
	u32 index;		/* in the order of first use */
	u32 group;
	int id;
	char name[];
};

/* A zeroed one is empty. */
struct counts {
	struct count **all;	/* by index, until the caller sorts them */
	size_t length;
	struct count_slot *slots;
	size_t nr_slots;
};

/* Finds a count, or adds it with a value of 0. It stays in place until counts_free(). */
struct count *counts_get(struct counts *counts, u32 group, int id, const char *name);

/* NULL if there is none. */
const struct count *counts_find(const struct counts *counts, u32 group, int id, const char *name);

/* These put @all in order of group; and within each, of name, or of falling value. */
void counts_sort_by_name(struct counts *counts);
void counts_sort_by_value(struct counts *counts);

void counts_free(struct counts *counts);

#endif
