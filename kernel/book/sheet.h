/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_BOOK_SHEET_H
#define _PERSISTENT_BOOK_SHEET_H

#include <linux/uuid.h>

#include "uapi/perf_persistent_crash.h"

/* The most that can follow one struct persistent_entry. */
#define PERSISTENT_ENTRY_MAX \
	(PAGE_SIZE - sizeof(struct persistent_sheet) - sizeof(struct persistent_entry))

/* An entry's content, in two parts. */
struct persistent_content {
	enum persistent_entry_kind kind;
	const void *head;
	size_t head_size;
	const void *tail;
	size_t tail_size;
};

#define PERSISTENT_CONTENT(_kind, _head, ...) \
	(&(struct persistent_content) { _kind, _head, sizeof(*(_head)), __VA_ARGS__ })

extern uuid_t persistent_boot_id;

static inline size_t persistent_entry_size(size_t length)
{
	return sizeof(struct persistent_entry) + ALIGN(length, sizeof(u64));
}

u64 persistent_next_serial(void);
void persistent_sheet_init(struct persistent_sheet *sheet, u64 event, u64 book);
void persistent_sheet_wipe(void *from, size_t size);
void persistent_entry_write(struct persistent_entry *entry,
			    const struct persistent_content *content);
bool persistent_sheet_read_label(const struct persistent_sheet *sheet, uuid_t *boot_id,
				 struct persistent_boot *boot);
void persistent_flush(void *from, size_t size);
void persistent_sheets_init(void);

#endif /* _PERSISTENT_BOOK_SHEET_H */
