// SPDX-License-Identifier: GPL-2.0
/* Kernel symbols, from /proc/kallsyms. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "machine/ksyms.h"

#define KALLSYMS "/proc/kallsyms"

/* No size is given, so the last symbol of a module is taken to be at most this long. */
#define LAST_SYMBOL_SIZE 4096

/* The kernel's own come sorted, and are many; so only the others need sorting. */
static struct table {
	struct ksym *symbols;
	size_t count;
	size_t room;
} core, modules;

static void note_hidden(void)
{
	note("kernel symbols are left out, as %s gives no addresses; run as root, with kernel.kptr_restrict below 2",
	     KALLSYMS);
}

/* "ADDRESS TYPE NAME", then a tab and "[MODULE]" if it is in one. */
static bool parse_line(char *line, struct ksym *symbol)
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

static void add(struct table *table, const struct ksym *symbol)
{
	if (table->count == table->room) {
		table->room = 2 * table->room + 1024;
		table->symbols = xreallocarray(table->symbols, table->room, sizeof(*symbol));
	}
	table->symbols[table->count++] = *symbol;
}

static int compare_addresses(const void *left, const void *right)
{
	const struct ksym *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

static void load(void)
{
	char *text = read_file(AT_FDCWD, KALLSYMS, NULL);
	struct ksym symbol;
	u64 last = 0;
	char *line;

	while ((line = next_line(&text))) {
		if (!parse_line(line, &symbol) || !symbol.address)
			continue;
		if (symbol.module) {
			add(&modules, &symbol);
		} else if (symbol.address > last) {
			/* Of several names for one address, the kernel prints the first. */
			add(&core, &symbol);
			last = symbol.address;
		}
	}
	if (modules.count)
		qsort(modules.symbols, modules.count, sizeof(symbol), compare_addresses);
	if (!core.count)
		note_hidden();
}

static const struct ksym *search(const struct table *table, u64 address)
{
	size_t low = 0, high = table->count;
	const struct ksym *symbol;
	bool is_last;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (table->symbols[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return NULL;
	symbol = &table->symbols[low - 1];
	is_last = low == table->count ||
		  (symbol->module && strcmp(symbol->module, symbol[1].module));
	return is_last && address - symbol->address >= LAST_SYMBOL_SIZE ? NULL : symbol;
}

const struct ksym *ksym_find(u64 address)
{
	static bool loaded;
	const struct ksym *symbol;

	if (!loaded)
		load();
	loaded = true;
	symbol = search(&core, address);
	return symbol ? symbol : search(&modules, address);
}

u64 ksym_text_start(const char **name)
{
	FILE *file = fopen(KALLSYMS, "re");
	struct ksym symbol;
	char line[1024];
	u64 address = 0;

	/* Some architectures list only _stext. perf can work from either. */
	while (file && fgets(line, sizeof(line), file)) {
		if (!parse_line(line, &symbol))
			continue;
		if (!strcmp(symbol.name, "_text\n") || !strcmp(symbol.name, "_stext\n")) {
			*name = symbol.name[1] == 't' ? "_text" : "_stext";
			address = symbol.address;
			break;
		}
	}
	if (file)
		fclose(file);
	if (!address)
		note_hidden();
	return address;
}
