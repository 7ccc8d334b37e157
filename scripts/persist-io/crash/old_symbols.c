// SPDX-License-Identifier: GPL-2.0
/*
 * A symbol has no size, and so reaches to the next. Where a part of a table is missing, it would
 * take in other functions. So the kernel's has a hole there, and a module's is not used at all.
 */
#include <stdint.h>
#include <stdlib.h>

#include "crash/old_symbols.h"

#define MAX_NAME 255
/* In a table with no end, a function this long is the last before other modules' code. */
#define MAX_FUNCTION (128 * 1024)

struct old_module {
	u64 since;
	u64 start;
	u64 end;
	bool knows_end;
	struct ksym_table symbols;
};

static bool take_step(const u8 **at, const u8 *end, u64 *address)
{
	u64 zigzag = 0;

	for (int shift = 0; *at < end && shift < 64; shift += 7) {
		const u8 byte = *(*at)++;

		zigzag |= (u64)(byte & 0x7f) << shift;
		if (byte < 0x80) {
			*address += zigzag >> 1 ^ -(zigzag & 1);
			return true;
		}
	}
	return false;
}

static bool decode(struct ksym_table *table, const struct entry *entry, char *module)
{
	const u8 *at = (const u8 *)entry->data + sizeof(struct persistent_symbols);
	const u8 *end = (const u8 *)entry->data + entry->length;
	char name[MAX_NAME + 1] = "";
	u64 address = 0;

	while (at < end) {
		size_t shared, rest;

		if (!take_step(&at, end, &address) || at == end)
			return false;
		shared = *at++;
		rest = strnlen((const char *)at, end - at);
		if (shared > strlen(name) || at + rest == end || shared + rest > MAX_NAME)
			return false;
		memcpy(name + shared, at, rest + 1);
		at += rest + 1;
		ksym_table_add(table, &(struct ksym){ address, plain_copy(name, MAX_NAME), module });
	}
	return true;
}

static void free_table(struct ksym_table *table)
{
	for (size_t i = 0; i < table->count; i++)
		free(table->symbols[i].name);
	free(table->symbols);
}

/* Of several names for one address, the kernel prints the first. */
static void take_core_symbols(struct old_symbols *symbols, struct ksym_table *part)
{
	struct ksym_table *core = &symbols->ksyms.core;

	for (size_t i = 0; i < part->count; i++) {
		struct ksym *symbol = &part->symbols[i];

		if (!symbols->start && (!strcmp(symbol->name, "_text") || !strcmp(symbol->name, "_stext"))) {
			symbols->first_symbol = symbol->name[1] == 't' ? "_text" : "_stext";
			symbols->start = symbol->address;
		}
		/* Data lies between the kernel's code and its init code. */
		if (symbols->text_end && symbol->address > symbols->text_end) {
			buf_add(&symbols->holes, &(struct persistent_gone){ symbols->text_end, symbol->address, 0 },
				sizeof(struct persistent_gone));
			symbols->text_end = 0;
		}
		if (!strcmp(symbol->name, "_etext") || !strcmp(symbol->name, "_einittext"))
			symbols->text_end = symbol->address;
		if (core->count && symbol->address <= core->symbols[core->count - 1].address)
			continue;
		ksym_table_add(core, symbol);
		symbol->name = NULL;
	}
}

static void add_hole(struct old_symbols *symbols, u64 end)
{
	const struct ksym_table *core = &symbols->ksyms.core;
	const struct persistent_gone hole = { .start = core->count ? core->symbols[core->count - 1].address : 0, .end = end };

	buf_add(&symbols->holes, &hole, sizeof(hole));
	symbols->is_partial = true;
}

static void load_core(struct old_symbols *symbols, const struct entry *first, const struct entry *end)
{
	bool has_last = false;
	u32 expected = 0;

	for (const struct entry *entry = first; entry < end; entry++) {
		const struct persistent_symbols *head = entry->data;
		struct ksym_table part = {};

		if (decode(&part, entry, NULL) && part.count) {
			if (head->part != expected)
				add_hole(symbols, part.symbols->address);
			take_core_symbols(symbols, &part);
			expected = head->part + 1;
			has_last = head->flags & PERSISTENT_SYMBOLS_LAST;
		}
		free_table(&part);
	}
	if (!has_last)
		add_hole(symbols, UINT64_MAX);
}

static int compare_addresses(const void *left, const void *right)
{
	const struct ksym *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address) ?: strcmp(b->name, a->name);
}

static void load_module(struct old_symbols *symbols, const struct entry *first, const struct entry *end,
			u32 page_size)
{
	const struct persistent_symbols *head = end[-1].data;
	char *name = plain_copy(head->module, sizeof(head->module));
	struct old_module module = { .since = head->since, .end = head->end, .knows_end = head->end };
	bool is_whole = head->flags & PERSISTENT_SYMBOLS_LAST && head->part == end - first - 1;
	struct ksym_table *table = &module.symbols;

	for (const struct entry *entry = first; is_whole && entry < end; entry++)
		is_whole = decode(table, entry, name);
	if (!is_whole || !table->count) {
		symbols->is_partial = true;
		free_table(table);
		free(name);
		return;
	}
	qsort(table->symbols, table->count, sizeof(*table->symbols), compare_addresses);
	module.start = table->symbols->address;
	if (!module.knows_end)
		module.end = (table->symbols[table->count - 1].address | (page_size - 1)) + 1;
	buf_add(&symbols->modules, &module, sizeof(module));
}

void old_symbols_load(struct old_symbols *symbols, const struct remains *remains)
{
	const struct entries all = remains_all(remains, 0, PERSISTENT_ENTRY_SYMBOLS);
	const struct persistent_boot *label = remains_label(remains);

	*symbols = (struct old_symbols){
		.gone = remains_all(remains, 0, PERSISTENT_ENTRY_GONE),
		.names_until = label && label->names_until ? label->names_until : UINT64_MAX,
	};
	for (size_t first = 0, end = 0; first < all.count; first = end) {
		const struct persistent_symbols *head = all.each[first].data;

		while (end < all.count && all.each[end].key >> 32 == head->table)
			end++;
		if (*head->module)
			load_module(symbols, all.each + first, all.each + end, remains->page_size);
		else if (!symbols->ksyms.core.count)
			load_core(symbols, all.each + first, all.each + end);
	}
}

static bool covers(const struct persistent_gone *range, u64 address)
{
	return address >= range->start && address < range->end;
}

/* The last to have come by @time, unless it had gone again. */
static const struct old_module *module_at(const struct old_symbols *symbols, u64 address, u64 time)
{
	const struct old_module *all = (const void *)symbols->modules.data, *found = NULL;

	for (size_t i = 0; i < symbols->modules.length / sizeof(*all); i++)
		if (address >= all[i].start && address < all[i].end && all[i].since <= time &&
		    (!found || all[i].since > found->since))
			found = &all[i];
	for (size_t i = 0; found && i < symbols->gone.count; i++) {
		const struct persistent_gone *gone = symbols->gone.each[i].data;

		if (covers(gone, address) && gone->time >= found->since && gone->time < time)
			return NULL;
	}
	return time < symbols->names_until ? found : NULL;
}

const struct ksym *old_symbols_find(const struct old_symbols *symbols, u64 address, u64 time,
				    struct kernel_place *place)
{
	const struct persistent_gone *holes = (const void *)symbols->holes.data;
	const struct ksym *symbol = ksyms_find_core(&symbols->ksyms, address);
	const struct old_module *module;
	size_t rank;
	u64 end;

	for (size_t i = 0; symbol && i < symbols->holes.length / sizeof(*holes); i++)
		if (covers(&holes[i], address))
			return NULL;
	module = symbol ? NULL : module_at(symbols, address, time);
	if (!module)
		return symbol;

	rank = ksym_table_rank(&module->symbols, address);
	symbol = &module->symbols.symbols[rank - 1];
	end = rank < module->symbols.count ? symbol[1].address : module->end;
	if (!module->knows_end && end - symbol->address > MAX_FUNCTION)
		return NULL;
	if (place)
		*place = (struct kernel_place){ module->start, module->end, end };
	return symbol;
}
