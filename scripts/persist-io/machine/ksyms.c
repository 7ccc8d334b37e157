// SPDX-License-Identifier: GPL-2.0
/* A table of a kernel's symbols. */
#include <stdlib.h>

#include "machine/ksyms.h"

/* No size is given, so the last symbol of a module is taken to be at most this long. */
#define LAST_SYMBOL_SIZE 4096

/* "ADDRESS TYPE NAME", then a tab and "[MODULE]" if it is in one. */
bool ksym_parse(char *line, struct ksym *symbol)
{
	char *rest;

	symbol->address = strtoull(line, &rest, 16);
	if (strnlen(rest, 4) < 4 || rest[1] == 'A' || rest[1] == 'a')
		return false;
	symbol->name = rest + 3;
	symbol->module = NULL;
	rest = strchr(symbol->name, '\t');
	if (rest && rest[1] == '[') {
		*rest = '\0';
		symbol->module = rest + 2;
		*strchrnul(symbol->module, ']') = '\0';
	}
	return true;
}

void ksym_table_add(struct ksym_table *table, const struct ksym *symbol)
{
	if (table->count == table->room) {
		table->room = 2 * table->room + 4;
		table->symbols = xreallocarray(table->symbols, table->room, sizeof(*symbol));
	}
	table->symbols[table->count++] = *symbol;
}

static int compare_addresses(const void *left, const void *right)
{
	const struct ksym *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

void ksyms_parse(struct ksyms *ksyms, char *text)
{
	struct ksym_table *modules = &ksyms->modules;
	struct ksym symbol;
	u64 last = 0;
	char *line;

	while ((line = next_line(&text))) {
		if (!ksym_parse(line, &symbol) || !symbol.address)
			continue;
		if (symbol.module) {
			ksym_table_add(modules, &symbol);
		} else if (symbol.address > last) {
			/* Of several names for one address, the kernel prints the first. */
			ksym_table_add(&ksyms->core, &symbol);
			last = symbol.address;
		}
	}
	if (modules->count)
		qsort(modules->symbols, modules->count, sizeof(symbol), compare_addresses);
}

size_t ksym_table_rank(const struct ksym_table *table, u64 address)
{
	size_t low = 0, high = table->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (table->symbols[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static const struct ksym *search(const struct ksym_table *table, u64 address)
{
	const size_t rank = ksym_table_rank(table, address);
	const struct ksym *symbol;
	bool is_last;

	if (!rank)
		return NULL;
	symbol = &table->symbols[rank - 1];
	is_last = rank == table->count ||
		  (symbol->module && strcmp(symbol->module, symbol[1].module));
	return is_last && address - symbol->address >= LAST_SYMBOL_SIZE ? NULL : symbol;
}

const struct ksym *ksyms_find_core(const struct ksyms *ksyms, u64 address)
{
	return search(&ksyms->core, address);
}

const struct ksym *ksyms_find(const struct ksyms *ksyms, u64 address)
{
	const struct ksym *symbol = ksyms_find_core(ksyms, address);

	return symbol ? symbol : search(&ksyms->modules, address);
}
