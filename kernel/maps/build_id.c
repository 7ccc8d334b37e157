// SPDX-License-Identifier: GPL-2.0
/* A mapped file's build id. The kernel's own build_id_parse() is not exported. */
#include <linux/elf.h>
#include <linux/highmem.h>
#include <linux/pagemap.h>

#include "maps/build_id.h"

#define NOTE_BUILD_ID	3

/* It is the same in files of 32 and 64 bits. */
struct note {
	struct elf32_note header;
	char owner[4];
	u8 bytes[];
};

/*
 * Linkers put the note in the first page. Seeking its 16 fixed bytes there trusts
 * no offset from the file, whose owner can change it under us. Readers compare
 * the result with a file's real id, so a false find costs only names.
 */
static void find_note(const void *page, struct persistent_build_id *id)
{
	size_t at;

	if (memcmp(page, ELFMAG, SELFMAG))
		return;
	for (at = 0; at + sizeof(struct note) + sizeof(id->bytes) <= PAGE_SIZE; at += sizeof(u32)) {
		const struct note *note = page + at;
		u32 size = READ_ONCE(note->header.n_descsz);

		if (note->header.n_type != NOTE_BUILD_ID || size > sizeof(id->bytes) ||
		    note->header.n_namesz != sizeof(note->owner) ||
		    memcmp(note->owner, "GNU", sizeof(note->owner)))
			continue;
		id->size = size;
		memcpy(id->bytes, note->bytes, size);
		return;
	}
}

/* Leaves @id alone unless the page is in memory: a file system may keep us waiting for ever. */
void persistent_read_build_id(struct file *file, struct persistent_build_id *id)
{
	struct folio *folio;

	if (!S_ISREG(file_inode(file)->i_mode))
		return;
	folio = filemap_get_folio(file->f_mapping, 0);
	if (IS_ERR_OR_NULL(folio))
		return;
	if (folio_test_uptodate(folio) && !PageHWPoison(folio_page(folio, 0))) {
		const void *page = kmap_local_folio(folio, 0);

		find_note(page, id);
		kunmap_local(page);
	}
	folio_put(folio);
}
