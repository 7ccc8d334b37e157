/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_BOOK_BOOK_H
#define _PERSISTENT_BOOK_BOOK_H

#include "book/sheet.h"

/* Where the next entry goes. A zeroed one is the start. */
struct persistent_bookmark {
	unsigned int sheet;
	unsigned int offset;
};

/**
 * struct persistent_book - sheets that are written from front to back; its owner locks it
 * @event: as in struct persistent_sheet
 * @serial: likewise
 * @survives: the sheets are in reserved memory
 * @limit: adding an entry may add sheets, and sleep, until there are this many
 * @nr: how many @sheets there are
 * @sheets: has room for the next power of two
 * @end: of the entries
 *
 * A zeroed one is empty, and can be freed.
 */
struct persistent_book {
	u64 event;
	u64 serial;
	bool survives;
	unsigned int limit;
	unsigned int nr;
	void **sheets;
	struct persistent_bookmark end;
};

static inline size_t persistent_book_size(const struct persistent_book *book)
{
	return (size_t)book->nr * PAGE_SIZE;
}

void persistent_book_init(struct persistent_book *book, u64 event, bool survives);
int persistent_book_grow(struct persistent_book *book, unsigned int nr);
int persistent_book_init_fixed(struct persistent_book *book, u64 event, bool survives, size_t size);
struct persistent_entry *persistent_book_add(struct persistent_book *book,
					     const struct persistent_content *content);
int persistent_book_add_piece(struct persistent_book *book, struct persistent_piece *piece,
			      const void *bytes, size_t size);
int persistent_book_add_text(struct persistent_book *book, enum persistent_text text, u64 key,
			     const void *bytes, size_t size);
void persistent_book_rewind(struct persistent_book *book, struct persistent_bookmark to);
void persistent_book_trim(struct persistent_book *book);
void persistent_book_free(struct persistent_book *book);

#endif /* _PERSISTENT_BOOK_BOOK_H */
