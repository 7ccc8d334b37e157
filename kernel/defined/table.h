/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_DEFINED_TABLE_H
#define _PERSISTENT_DEFINED_TABLE_H

#include "defined/state.h"

/* The event's lock is held. */
struct persistent_table *persistent_table_prepare(struct persistent_event *event, unsigned int nr,
						  const char *word, struct persistent_refusal *why);
void persistent_table_commit(struct persistent_event *event, struct persistent_table *table);
void persistent_table_discard(struct persistent_event *event, struct persistent_table *table);
void persistent_table_append(struct persistent_tap *tap);
void persistent_table_free(struct persistent_defined *defined);

#endif /* _PERSISTENT_DEFINED_TABLE_H */
