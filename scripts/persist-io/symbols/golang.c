// SPDX-License-Identifier: GPL-2.0
/* The table from which Go's runtime prints stacks, and which stripping therefore leaves. */
#include "symbols/golang.h"
#include "symbols/sections.h"

#define GO_1_16 0xfffffffa
#define GO_1_18 0xfffffff0
#define GO_1_20 0xfffffff1

/* In words. The header of 1.16 lacks TEXT, so that the later ones come one earlier. */
enum { HEADER_COUNT = 1, HEADER_TEXT = 3, HEADER_NAMES, HEADER_FUNCTIONS = 8, HEADER_WORDS };

/* The words of the runtime's moduledata that bound the functions, and the base of their offsets. */
enum { MODULE_FIRST_PC = 20, MODULE_LAST_PC, MODULE_TEXT, MODULE_WORDS };

struct table {
	const char *start;
	u64 address;
	size_t size;

	size_t width;		/* of an address or an offset in @functions */
	u64 text;		/* what to add to such an address */
	u64 count;
	const char *names;
	size_t names_size;	/* up to the last NUL */
	const char *functions;	/* pairs of an address and its description's offset from here */
	size_t functions_size;
};

static u64 word(const char *words, size_t index)
{
	return load_u64(words + index * sizeof(u64));
}

static u64 number(const struct table *table, size_t offset)
{
	const char *at = table->functions + offset;

	return table->width == sizeof(u32) ? load_u32(at) : load_u64(at);
}

static u64 entry(const struct table *table, u64 index)
{
	return number(table, 2 * index * table->width);
}

static bool read_header(struct table *table)
{
	const char *start = table->start, *end;
	u64 names, functions;
	bool is_old;

	if (table->size < HEADER_WORDS * sizeof(u64) || start[4] || start[5] ||
	    start[7] != sizeof(u64))
		return false;
	is_old = load_u32(start) == GO_1_16;
	if (!is_old && load_u32(start) != GO_1_18 && load_u32(start) != GO_1_20)
		return false;
	table->width = is_old ? sizeof(u64) : sizeof(u32);
	table->count = word(start, HEADER_COUNT);
	names = word(start, HEADER_NAMES - is_old);
	functions = word(start, HEADER_FUNCTIONS - is_old);
	if (names >= functions || functions >= table->size)
		return false;
	table->names = start + names;
	table->functions = start + functions;
	table->functions_size = table->size - functions;
	/* One more address ends the last function. */
	if (!table->count || table->count >= table->functions_size / (2 * table->width))
		return false;
	end = memrchr(table->names, 0, functions - names);
	table->names_size = end ? end - table->names : 0;
	return true;
}

/* Where a C linker made a position-independent file, the table has no section to itself. */
static bool find_table(Elf *elf, struct table *table)
{
	static const char *const homes[] = { ".gopclntab", ".data.rel.ro.gopclntab", ".data.rel.ro" };
	GElf_Shdr header;

	for (size_t i = 0; i < ARRAY_SIZE(homes); i++) {
		const Elf_Data *data = section_data(elf, homes[i], &header);

		for (size_t at = 0; data && at < data->d_size; at += sizeof(u64)) {
			table->start = data->d_buf + at;
			table->address = header.sh_addr + at;
			table->size = data->d_size - at;
			if (read_header(table))
				return true;
		}
	}
	return false;
}

/* A pointer in the file. Some linkers leave it 0, and have the value only in its relocation. */
static u64 pointer(Elf *elf, const char *words, u64 address, size_t index)
{
	const u64 value = word(words, index);
	GElf_Shdr header;
	const Elf_Data *data = value ? NULL : section_data(elf, ".rela.dyn", &header);
	const Elf64_Rela *each = data && data->d_type == ELF_T_RELA ? data->d_buf : NULL;

	for (size_t i = 0; each && i < data->d_size / sizeof(*each); i++)
		if (each[i].r_offset == address + index * sizeof(u64) && !ELF64_R_SYM(each[i].r_info))
			return each[i].r_addend;
	return value;
}

/* It need not be the start of .text, where a C linker puts code of its own. 0 if unknown. */
static u64 find_text(Elf *elf, const struct table *table)
{
	u64 text = pointer(elf, table->start, table->address, HEADER_TEXT);
	const Elf_Data *module;
	GElf_Shdr header;

	if (text)
		return text;
	/* From Go 1.26 on, only this has it. */
	module = section_data(elf, ".go.module", &header);
	if (!module || module->d_size < MODULE_WORDS * sizeof(u64))
		return 0;
	text = pointer(elf, module->d_buf, header.sh_addr, MODULE_TEXT);
	if (pointer(elf, module->d_buf, header.sh_addr, MODULE_FIRST_PC) != text + entry(table, 0))
		return 0;
	return text;
}

static bool is_go(Elf *elf)
{
	GElf_Shdr header;

	return gelf_getclass(elf) == ELFCLASS64 && (section_find(elf, ".go.buildinfo", &header) ||
						    section_find(elf, ".note.go.buildid", &header));
}

void golang_functions(Elf *elf, take_function *take, void *context)
{
	struct table table = {};

	if (!is_go(elf) || !find_table(elf, &table))
		return;
	if (table.width == sizeof(u32)) {
		table.text = find_text(elf, &table);
		if (!table.text)
			return;
	}
	for (u64 i = 0; i < table.count; i++) {
		const u64 from = entry(&table, i), to = entry(&table, i + 1);
		const u64 description = number(&table, (2 * i + 1) * table.width);
		u32 name;

		/* A description starts with the address again, and then its name's offset. */
		if (from >= to || description > table.functions_size - table.width - sizeof(name) ||
		    number(&table, description) != from)
			continue;
		name = load_u32(table.functions + description + table.width);
		if (name < table.names_size && table.names[name])
			take(context, table.text + from, to - from, table.names + name);
	}
}
