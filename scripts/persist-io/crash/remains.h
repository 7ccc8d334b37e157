/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CRASH_REMAINS_H
#define PERSIST_IO_CRASH_REMAINS_H

#include "crash/memory.h"
#include "machine/machine.h"

/* One whose checksum is right, and that is long enough for its kind. It may still hold anything. */
struct entry {
	u64 event;
	u32 kind;
	u32 text;		/* of a piece */
	u64 key;		/* what tells it from others of its kind; see key_of_entry() */
	u64 book;
	const void *data;	/* aligned */
	u32 length;
};

struct entries {
	const struct entry *each;
	size_t count;
};

/* What one boot has left. */
struct remains {
	const struct memory *memory;
	u8 id[16];
	char boot_id[BOOT_ID_LENGTH + 1];
	u32 page_size;
	u32 newer_version;	/* of sheets that we cannot read; or 0 */
	bool is_saved;		/* a label says that it has been recovered */
	u64 nr_damaged;		/* places on its sheets that are no entries */
	struct buf entries;	/* in the order of their fields */
	struct buf sheets;	/* the copies that they point into */
};

struct all_remains {
	struct remains *each;
	u32 count;
	u64 nr_damaged;		/* sheets whose own start is, so that they are nobody's */
};

struct all_remains remains_gather(const struct memory *memory);
void remains_free(struct all_remains *all);

/* Those of a kind, by key and then by book. @event is 0 for the machine's. */
struct entries remains_all(const struct remains *remains, u64 event, u32 kind);
struct entries remains_find(const struct remains *remains, u64 event, u32 kind, u64 key);

/* The serial number of the first event after @event that has left anything, or 0. */
u64 remains_next_event(const struct remains *remains, u64 event);

/*
 * A whole text with a NUL after it, to be freed; or NULL. It is from @book, or for 0 from the
 * newest that has it whole. @length may be NULL.
 */
char *remains_text(const struct remains *remains, u64 event, enum persistent_text text, u64 key, u64 book,
		   size_t *length);

/* The latest of its labels, or NULL. */
const struct persistent_boot *remains_label(const struct remains *remains);

void boot_id_print(char text[BOOT_ID_LENGTH + 1], const u8 id[16]);

/* A copy of at most @room bytes, with '?' for all that is not printable ASCII. */
char *plain_copy(const char *text, size_t room);

#endif
