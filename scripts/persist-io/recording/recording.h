/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_RECORDING_RECORDING_H
#define PERSIST_IO_RECORDING_RECORDING_H

#include <linux/perf_event.h>
#include <perf_persistent.h>

#include "base/util.h"

#define EVENT_DEVICES "/dev/persistent"

struct source {
	u32 index;
	u64 id;
	int device;		/* the event's descriptor */
	int cpu;		/* the only CPU that it counts on, or -1 */
	int ring;		/* the only ring that it writes to, or -1 */
	bool takes_samples;
	char *name;
	struct perf_event_attr attr;
	struct kind *kind;
	const struct source *next_of_kind;
	const struct source *next_in_ring;
};

/* What a user calls one source. A process opens it once for each CPU or thread. */
struct kind {
	u32 index;
	const struct source *first;
	u32 nr_sources;
	bool hidden;		/* perf's dummy event, which is there for side-band records */

	/* A dump may change these. */
	bool in_dump;
	char *name;
	struct perf_event_attr attr;
};

/* An open /dev/persistent/NAME. It holds a reference to the event. */
struct recording {
	int fd;
	struct persistent_info info;
	struct source *sources;		/* info.nr_sources, once loaded */
	const struct source **by_id;
	const struct source **by_ring;
	struct kind *kinds;
	u32 nr_kinds;
};

/* Returns false, with errno set, if the device cannot be opened. */
bool device_try_open(struct recording *recording, const char *name);

/* Opens an event in order to read its records, or exits with the remedy. */
void device_open(struct recording *recording, const char *name);
void recording_close(struct recording *recording);

/* Asks again, for the present time. */
void recording_read_info(const struct recording *recording, struct persistent_info *info);

/* A step of its own, as it takes a call for each source and records may be slipping away. */
void recording_load_sources(struct recording *recording);
const struct source *recording_find_source(const struct recording *recording, u64 id);

/* The first of the sources that write to this ring alone; those with samples come first. */
static inline const struct source *recording_ring_sources(const struct recording *recording,
							  u32 ring)
{
	return ring < recording->info.nr_rings ? recording->by_ring[ring] : NULL;
}

/* Reads a source's counter on one CPU, or on all if @cpu is -1. */
void recording_count(const struct recording *recording, u32 source, int cpu,
		     struct persistent_source_info *info);

/* Returns false if the ring's number is unused. */
bool recording_ring(const struct recording *recording, u32 index, u32 flags,
		    struct persistent_ring_info *info);

static inline u64 recording_boot_time(const struct recording *recording, u64 time)
{
	return time + (recording->info.now_boot - recording->info.now);
}

static inline bool recording_is_adopted(const struct recording *recording)
{
	return recording->info.origin == PERSISTENT_ORIGIN_PROCESS;
}

static inline u64 add_lost(u64 a, u64 b)
{
	return a == PERSISTENT_UNKNOWN || b == PERSISTENT_UNKNOWN ? PERSISTENT_UNKNOWN : a + b;
}

static inline bool source_is_tracepoint(const struct source *source)
{
	return source->attr.type == PERF_TYPE_TRACEPOINT;
}

#endif
