// SPDX-License-Identifier: GPL-2.0
/*
 * Books: the sheets of one subject. They are only ever written. What is in reserved
 * memory may have been altered behind our back, so all that steers us is kept here.
 */
#include <linux/gfp.h>
#include <linux/log2.h>
#include <linux/slab.h>

#include "book/book.h"
#include "book/slot.h"

/* No description is worth an OOM kill. */
#define BOOK_GFP	(GFP_KERNEL | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)
#define SHEET_ROOM	(PAGE_SIZE - sizeof(struct persistent_sheet))
/* A piece with less than this would be mostly overhead. */
#define MIN_PIECE	64

void persistent_book_init(struct persistent_book *book, u64 event, bool survives)
{
	*book = (struct persistent_book) {
		.event = event,
		.serial = persistent_next_serial(),
		.survives = survives,
		.limit = UINT_MAX,
	};
}

static int add_sheet(struct persistent_book *book)
{
	void *sheet;

	if (!book->nr || is_power_of_2(book->nr)) {
		void **sheets = kvcalloc(2 * book->nr ?: 1, sizeof(*sheets), GFP_KERNEL);

		if (!sheets)
			return -ENOMEM;
		if (book->nr)
			memcpy(sheets, book->sheets, book->nr * sizeof(*sheets));
		kvfree(book->sheets);
		book->sheets = sheets;
	}
	sheet = book->survives ? persistent_slot_alloc(PAGE_SIZE) :
				 (void *)__get_free_page(BOOK_GFP);
	if (!sheet)
		return -ENOMEM;
	persistent_sheet_init(sheet, book->event, book->serial);
	book->sheets[book->nr++] = sheet;
	return 0;
}

static void drop_sheet(struct persistent_book *book)
{
	void *sheet = book->sheets[--book->nr];

	if (book->survives) {
		persistent_slot_free(sheet, PAGE_SIZE);
	} else {
		/* A vmcore may have the free pages too. */
		persistent_sheet_wipe(sheet, sizeof(struct persistent_sheet));
		free_page((unsigned long)sheet);
	}
}

/* Add @nr blank sheets, or some of them. */
int persistent_book_grow(struct persistent_book *book, unsigned int nr)
{
	int err = 0;

	while (nr-- && !err) {
		err = add_sheet(book);
		cond_resched();
	}
	return err;
}

/* One that has all its sheets from the start, so that adding to it never sleeps. */
int persistent_book_init_fixed(struct persistent_book *book, u64 event, bool survives, size_t size)
{
	persistent_book_init(book, event, survives);
	book->limit = 0;
	return persistent_book_grow(book, PFN_UP(size));
}

/* Move the end to where there are @size bytes. */
static bool make_room(struct persistent_book *book, size_t size)
{
	unsigned int sheet = book->end.sheet + (book->end.offset + size > SHEET_ROOM);

	if (size > SHEET_ROOM || (sheet >= book->nr && (sheet >= book->limit || add_sheet(book))))
		return false;
	if (sheet != book->end.sheet)
		book->end = (struct persistent_bookmark) { sheet };
	return true;
}

static void *place_of(const struct persistent_book *book, struct persistent_bookmark at)
{
	return book->sheets[at.sheet] + sizeof(struct persistent_sheet) + at.offset;
}

/* Returns NULL if there is no room. An entry can be written again, with the same size. */
struct persistent_entry *persistent_book_add(struct persistent_book *book,
					     const struct persistent_content *content)
{
	size_t size = persistent_entry_size(content->head_size + content->tail_size);
	struct persistent_entry *entry;

	if (!make_room(book, size))
		return NULL;
	entry = place_of(book, book->end);
	persistent_entry_write(entry, content);
	book->end.offset += size;
	return entry;
}

/* The next @size bytes of a text. @piece moves on. */
int persistent_book_add_piece(struct persistent_book *book, struct persistent_piece *piece,
			      const void *bytes, size_t size)
{
	const size_t overhead = persistent_entry_size(sizeof(*piece));

	while (size) {
		size_t part;

		if (!make_room(book, overhead + MIN_PIECE))
			return -ENOMEM;
		part = min_t(size_t, size, SHEET_ROOM - book->end.offset - overhead);
		persistent_book_add(book,
				    PERSISTENT_CONTENT(PERSISTENT_ENTRY_PIECE, piece, bytes, part));
		piece->offset += part;
		bytes += part;
		size -= part;
	}
	return 0;
}

int persistent_book_add_text(struct persistent_book *book, enum persistent_text text, u64 key,
			     const void *bytes, size_t size)
{
	struct persistent_piece piece = { .key = key, .text = text, .total = size };

	return persistent_book_add_piece(book, &piece, bytes, size);
}

/* Erase the entries from @to on, and keep their sheets. */
void persistent_book_rewind(struct persistent_book *book, struct persistent_bookmark to)
{
	struct persistent_bookmark at = to;

	for (; at.sheet <= book->end.sheet && at.sheet < book->nr; at.sheet++, at.offset = 0)
		persistent_sheet_wipe(place_of(book, at), SHEET_ROOM - at.offset);
	book->end = to;
}

/* Give back the blank sheets. */
void persistent_book_trim(struct persistent_book *book)
{
	while (book->nr > book->end.sheet + 1)
		drop_sheet(book);
}

void persistent_book_free(struct persistent_book *book)
{
	while (book->nr) {
		drop_sheet(book);
		cond_resched();
	}
	kvfree(book->sheets);
	*book = (struct persistent_book) {};
}
