/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SYMBOLS_SECTIONS_H
#define PERSIST_IO_SYMBOLS_SECTIONS_H

#include <gelf.h>

struct Elf;

/* The contents of the first section of that name, which last as long as @elf; or NULL. */
const Elf_Data *section_data(struct Elf *elf, const char *name, GElf_Shdr *header);

/* The same section, unread; or NULL. Both fill in its @header. */
struct Elf_Scn *section_find(struct Elf *elf, const char *name, GElf_Shdr *header);

#endif
