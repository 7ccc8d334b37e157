// SPDX-License-Identifier: GPL-2.0
/* From a function's name to its place in an ELF file. */
#include <gelf.h>
#include <limits.h>

#include "symbols/lookup.h"

/* In an entry of .gnu.version: only programs that were linked long ago get this version. */
#define VERSION_HIDDEN 0x8000

struct search {
	Elf *elf;		/* has the segments */
	const char *name;
	size_t length;		/* of @name without its version */
	const char *version;	/* or NULL */
	bool take_hidden;
	struct lookup found;
};

static Elf_Data *find_section(Elf *elf, u32 type, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;

	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, header) && header->sh_type == type)
			return elf_getdata(section, NULL);
	return NULL;
}

static const char *version_name(Elf *elf, unsigned int index)
{
	GElf_Shdr header;
	Elf_Data *data = find_section(elf, SHT_GNU_verdef, &header);
	GElf_Verdaux name;
	GElf_Verdef entry;

	for (u64 at = 0; at < INT_MAX && gelf_getverdef(data, at, &entry); at += entry.vd_next) {
		if (entry.vd_ndx == index && at + entry.vd_aux < INT_MAX &&
		    gelf_getverdaux(data, at + entry.vd_aux, &name))
			return elf_strptr(elf, header.sh_link, name.vda_name);
		if (!entry.vd_next)
			break;
	}
	return NULL;
}

/* .symtab has the version in the name, as @suffix; .dynsym has it in a table beside it. */
static bool has_version(const struct search *search, const char *suffix, int dynamic_index)
{
	const char *version = *suffix ? suffix + strspn(suffix, "@") : NULL;
	bool hidden = *suffix && suffix[1] != '@';
	GElf_Versym entry;
	GElf_Shdr header;

	if (dynamic_index >= 0 &&
	    gelf_getversym(find_section(search->elf, SHT_GNU_versym, &header), dynamic_index, &entry)) {
		hidden = entry & VERSION_HIDDEN;
		version = version_name(search->elf, entry & ~VERSION_HIDDEN);
	}
	if (search->version)
		return version && !strcmp(version, search->version);
	return !hidden || search->take_hidden;
}

static void add_place(struct search *search, u64 address)
{
	struct buf *places = &search->found.places;
	GElf_Phdr segment;

	for (int i = 0; i < PN_XNUM && gelf_getphdr(search->elf, i, &segment); i++) {
		const u64 place = address - segment.p_vaddr + segment.p_offset;

		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X) ||
		    address < segment.p_vaddr || address - segment.p_vaddr >= segment.p_filesz)
			continue;
		for (size_t at = 0; at < places->length; at += sizeof(place))
			if (load_u64(places->data + at) == place)
				return;
		buf_u64(places, place);
		return;
	}
}

/* Returns whether there is such a table. */
static bool search_table(struct search *search, Elf *elf, u32 table_type)
{
	GElf_Shdr header;
	Elf_Data *data = find_section(elf, table_type, &header);
	GElf_Sym symbol;

	for (int i = 0; i < INT_MAX && gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
		const int type = GELF_ST_TYPE(symbol.st_info);

		if (!name || strcspn(name, "@") != search->length ||
		    strncmp(name, search->name, search->length))
			continue;
		if (symbol.st_shndx == SHN_UNDEF) {
			search->found.is_imported = true;
		} else if (type != STT_FUNC && type != STT_GNU_IFUNC) {
			search->found.is_data = true;
		} else if (has_version(search, name + search->length,
				       table_type == SHT_DYNSYM ? i : -1)) {
			search->found.is_indirect |= type == STT_GNU_IFUNC;
			add_place(search, symbol.st_value);
		}
	}
	return data;
}

static void search_tables(struct search *search, Elf *debug)
{
	search->found.has_symtab = search_table(search, debug ?: search->elf, SHT_SYMTAB);
	search_table(search, search->elf, SHT_DYNSYM);
}

struct lookup binary_lookup(const struct binary *binary, const char *name)
{
	const char *at = strchr(name, '@');
	struct search search = {
		.elf = binary_elf(binary),
		.name = name,
		.length = strcspn(name, "@"),
		.version = at ? at + strspn(at, "@") : NULL,
	};

	search.found.is_elf = elf_kind(search.elf) == ELF_K_ELF;
	search_tables(&search, binary_debug_elf(binary));
	if (!search.found.places.length) {
		search.take_hidden = true;
		search_tables(&search, binary_debug_elf(binary));
	}
	return search.found;
}
