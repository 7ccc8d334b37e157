/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_RAS_EVENTS_H
#define PERSIST_IO_RAS_EVENTS_H

#include "follow/follower.h"
#include "print/render.h"

/* A logger's process name, by which it knows the others among an event's holders. */
#define RAS_COMM "persist-ctl ras"

/* An event that has been looked at. Most of this is set only while it is being read. */
struct ras_event {
	struct recording recording;
	struct ras_event *next;
	char *name;
	u64 inode;		/* of its sysfs folder, which a later event does not share */
	enum {
		RAS_UNOPENED,
		RAS_FOUND,	/* open, and not yet given to the follower */
		RAS_READING,
		RAS_LEAVING,	/* released, and on its last pass */
		RAS_RELEASED,	/* and read to its end */
		RAS_IGNORED,	/* it has no source of ours */
	} state;
	char *definition;	/* at the last look before it was opened */
	bool exists;
	bool is_unreadable;

	struct tracepoint **tracepoints;	/* by kind; NULL for other sources */
	u32 nr_tracepoints;
	bool is_mixed;		/* it has other sources too */
	struct renderer renderer;
	const char *earlier_boot;	/* its id, if the recording is of recovered dumps */
};

/* The events that record hardware errors, as they come and go. A zeroed one is empty. */
struct ras_events {
	struct ras_event *first;
	size_t nr_open;
	size_t nr_unreadable;
};

/* Opens those that are new. */
void ras_events_scan(struct ras_events *events);

/*
 * Scans, gives the follower the new ones, and takes released ones from it.
 * Returns true if one is to be taken after its last pass.
 */
bool ras_events_review(struct ras_events *events, struct follower *follower);
void ras_events_free(struct ras_events *events);

/* Looks at the sources that have been loaded since the last call. */
void ras_event_update(struct ras_event *entry);
void ras_event_close(struct ras_event *entry);

bool ras_is_hardware(const char *system, const char *name);

/* NULL unless @item is a hardware error. */
static inline const struct tracepoint *ras_event_tracepoint(const struct ras_event *entry,
							    const struct item *item)
{
	return item->kind == ITEM_SAMPLE ? entry->tracepoints[item->sample.source->kind->index] : NULL;
}

static inline struct ras_event *ras_event_of(struct recording *recording)
{
	return (struct ras_event *)((char *)recording - offsetof(struct ras_event, recording));
}

#endif
