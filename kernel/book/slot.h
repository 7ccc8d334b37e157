/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_BOOK_SLOT_H
#define _PERSISTENT_BOOK_SLOT_H

#include "book/sheet.h"

#define PERSISTENT_NR_LABELS	2

u32 persistent_slots_state(void);
int persistent_slot_take(struct persistent_boot *boot,
			 struct persistent_entry *labels[PERSISTENT_NR_LABELS]);
void persistent_slot_leave(const struct persistent_boot *boot);
void *persistent_slot_alloc(size_t size);
void persistent_slot_free(void *memory, size_t size);
size_t persistent_slot_room(void);
int persistent_slot_refuse(u64 needed, u64 room, const char *word, struct persistent_refusal *why);
void persistent_slot_flush(void);
void persistent_slots_read(void *to, size_t offset, size_t size);
int persistent_slots_mark_saved(const uuid_t *boot_id);
void persistent_slots_init(void);

#endif /* _PERSISTENT_BOOK_SLOT_H */
