// SPDX-License-Identifier: GPL-2.0
/* An ELF file's sections by name. */
#include <string.h>

#include "symbols/sections.h"

/* libelf reads a section whole, and a sparse file can claim any size. */
#define MAX_SECTION (1ULL << 30)

Elf_Scn *section_find(Elf *elf, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	while ((section = elf_nextscn(elf, section))) {
		const char *its = gelf_getshdr(section, header) ?
				  elf_strptr(elf, names, header->sh_name) : NULL;

		if (its && !strcmp(its, name))
			break;
	}
	return section;
}

const Elf_Data *section_data(Elf *elf, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = section_find(elf, name, header);
	const Elf_Data *data = section && header->sh_size <= MAX_SECTION ?
			       elf_getdata(section, NULL) : NULL;

	return data && data->d_buf && data->d_size ? data : NULL;
}
