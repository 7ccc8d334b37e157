/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CRASH_OLD_EVENT_H
#define PERSIST_IO_CRASH_OLD_EVENT_H

#include "crash/frames.h"
#include "crash/old_boot.h"

struct old_source {
	bool is_known;
	u64 id;
	int cpu;
	int ring;
	const char *name;		/* these two may be NULL */
	const char *format_name;
	const char *format;		/* NULL if the books have it */
	struct persistent_standing standing;
	struct perf_event_attr attr;
};

/* An event of an earlier boot, with all that could be salvaged of its rings. */
struct old_event {
	struct old_boot *boot;
	u64 serial;
	u64 owner;			/* the event whose sources and maps it has */
	struct persistent_info info;
	const struct entry *state;	/* NULL for the messages */
	char *definition;		/* or NULL */
	struct old_source *sources;
	struct frames *rings;		/* one with no size is unused */

	u64 nr_records;
	u64 nr_damaged;			/* places in its rings */
	u32 nr_missing_rings;
	u32 nr_missing_sources;
};

/* The name of the event with that serial number; NULL if its description is lost. */
const char *old_event_name(const struct remains *remains, u64 serial);

/* It must have a name. */
void old_event_load(struct old_event *event, struct old_boot *boot, u64 serial);

/* The kernel's last messages, as an event that records printk:console. */
void old_event_load_messages(struct old_event *event, struct old_boot *boot, const char *name);

/* The event must outlast it. */
void old_event_open(struct recording *recording, const struct old_event *event);

#endif
