/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_MACHINE_KSYMS_H
#define PERSIST_IO_MACHINE_KSYMS_H

#include "base/util.h"

struct ksym {
	u64 address;
	char *name;
	char *module;		/* NULL for the kernel itself */
};

struct ksym_table {
	struct ksym *symbols;
	size_t count;
	size_t room;
};

/* The kernel's own come sorted, and are many; so only the others need sorting. */
struct ksyms {
	struct ksym_table core;
	struct ksym_table modules;
};

/* Fills a zeroed table from @text in the form of kallsyms, which it keeps and changes. */
void ksyms_parse(struct ksyms *ksyms, char *text);

/* The kernel's own never change. For a sample, the others are only a guess: see sample_ksym(). */
const struct ksym *ksyms_find_core(const struct ksyms *ksyms, u64 address);
const struct ksym *ksyms_find(const struct ksyms *ksyms, u64 address);

void ksym_table_add(struct ksym_table *table, const struct ksym *symbol);

/* How many symbols of a sorted table start at @address or before. */
size_t ksym_table_rank(const struct ksym_table *table, u64 address);

/* One line of that text. Returns false if it names no place in memory. */
bool ksym_parse(char *line, struct ksym *symbol);

/* Only of a symbol whose name is still in its line, which has its type. */
static inline bool ksym_is_code(const struct ksym *symbol)
{
	return strchr("tTwW", symbol->name[-2]);
}

#endif
