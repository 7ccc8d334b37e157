/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_CORE_LOGBOOK_H
#define _PERSISTENT_CORE_LOGBOOK_H

#include <linux/workqueue.h>

#include "book/book.h"

struct persistent_event;
struct persistent_ring;
struct trace_event_call;

/**
 * struct persistent_logbook - what a reader of memory needs to know of an event
 * @serial: the event's number in all its books; constant
 * @survives: those and its rings are in reserved memory; constant once it is set up
 * @head: its state and its definition. A change replaces it.
 * @copies: the entries there that have the state
 * @version: of the state
 * @sources: only grows, as the event's sources do
 * @nr_sources: how many it has
 * @charged: the bytes of those two that are in the budget
 * @catch_up: for an event that may be older than the files of tracefs
 *
 * The event's lock guards it.
 */
struct persistent_logbook {
	u64 serial;
	bool survives;
	struct persistent_book head;
	struct persistent_entry *copies[2];
	u64 version;
	struct persistent_book sources;
	unsigned int nr_sources;
	u64 charged;
	struct delayed_work catch_up;
};

void persistent_logbook_init(struct persistent_logbook *logbook);
int persistent_logbook_add_ring(struct persistent_event *event, unsigned int index,
				struct persistent_ring *ring);
size_t persistent_logbook_source_size(const char *format, struct trace_event_call *call);
int persistent_logbook_make_room(struct persistent_event *event, size_t size, const char *word,
				 struct persistent_refusal *why);
void persistent_logbook_drop_room(struct persistent_event *event);
int persistent_logbook_begin(struct persistent_event *event, struct persistent_refusal *why);
void persistent_logbook_revise(struct persistent_event *event);
void persistent_logbook_note_state(struct persistent_event *event);
int persistent_logbook_refuse(const struct persistent_event *event, u64 needed, const char *word,
			      struct persistent_refusal *why);
void persistent_logbook_published(struct persistent_event *event);
void persistent_logbook_free(struct persistent_logbook *logbook);
void persistent_logbooks_start(void);

#endif /* _PERSISTENT_CORE_LOGBOOK_H */
