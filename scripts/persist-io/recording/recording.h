/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_RECORDING_RECORDING_H
#define PERSIST_IO_RECORDING_RECORDING_H

#include <linux/perf_event.h>
#include <perf_persistent.h>

#include "base/buf.h"
#include "machine/machine.h"

#define MARK_SOURCE "persistent:mark"

struct item;
struct recording;
struct sample;
struct trace_format;

struct source {
	const struct recording *recording;
	const struct recording *event;	/* which of the recording's events has it */
	struct machine *machine;	/* the boot that it is from; dumps may span several */
	u32 index;		/* in @event */
	u32 state;		/* PERSISTENT_STATE_*, when it was loaded */
	u64 changed;		/* as in struct persistent_source_info */
	u64 id;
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

/* What a process had mapped, for a span of time. A zeroed one is empty. */
struct kept_maps {
	struct buf maps;	/* of struct persistent_map */
	u64 since;
	u64 until;
	struct persistent_process process;
};

enum maps_answer {
	MAPS_FOUND,
	MAPS_UNKNOWN,		/* there are none for that process at that time */
	MAPS_NOT_KEPT,		/* there are none for any process */
};

/* A module's code, or a BPF function, around some address. */
struct kernel_place {
	u64 start;
	u64 end;
	u64 symbol_end;		/* of the symbol at that address */
};

/* The trigger that froze an event, or for which a snapshot was taken. */
struct cause {
	u64 time;
	int cpu;
	char source[PERSISTENT_SOURCE_NAME_SIZE];	/* or "manual"; not escaped */
};

/*
 * Where a recording's answers come from. They have the forms of perf_persistent.h,
 * wherever the records are kept. A failure that is not named here exits with its cause.
 */
struct recording_ops {
	/* Its clocks are those of the present, or of the moment when it was saved. */
	void (*info)(const struct recording *recording, struct persistent_info *info);

	/* Fills in the fields from event to ring, and attr; and any name, to be freed. */
	void (*source)(const struct recording *recording, u32 index, struct source *source);
	bool (*ring)(const struct recording *recording, u32 index, u32 flags,
		     struct persistent_ring_info *info);

	/* Puts a ring's next frames in @buffer, and returns their length. */
	u32 (*read)(const struct recording *recording, u32 ring, u32 flags, void *buffer, u32 room,
		    bool *more);

	/*
	 * Files have this in place of read(), seek() and count(): their items come merged and
	 * named, as from stream_next(). @gaps_early is as in stream_give_gaps_early().
	 */
	struct item *(*next)(const struct recording *recording, bool gaps_early);

	/* With next(): says what could not be named, as symbols_note_missing() would have. */
	void (*note_names)(const struct recording *recording, bool only_files);

	/* Whether it is still meant to take records, so that its end is the present. */
	bool (*is_enabled)(const struct recording *recording);
	void (*close)(struct recording *recording);

	/* The rest are asked only of a single event. */
	void (*count)(const struct recording *recording, u32 source, int cpu,
		      struct persistent_source_info *info);

	/* Returns false if the ring has not reached that place. */
	bool (*seek)(const struct recording *recording, u32 ring,
		     const struct persistent_position *to);

	/* As PERSISTENT_IOC_LOCATE. Returns false if it cannot tell. */
	bool (*locate)(const struct recording *recording, u32 ring, u64 time, u64 count,
		       struct persistent_position *position);

	/* Fills in at most PERSISTENT_PAUSES_MAX, oldest first, and returns how many. */
	u32 (*pauses)(const struct recording *recording, struct persistent_pause *pauses);

	/* Returns false unless it is frozen. */
	bool (*cause)(const struct recording *recording, struct cause *cause);

	/* As trace_format_load(). */
	bool (*format)(const struct recording *recording, const struct source *source,
		       struct trace_format *format);

	/* Replaces @kept with the maps of process @pid at @time. */
	enum maps_answer (*maps)(const struct recording *recording, int pid, u64 time,
				 struct kept_maps *kept);

	/* The path of the cgroup that a sample has the id of, as item_cgroup(). It may be NULL. */
	const char *(*cgroup)(const struct recording *recording, u64 id);

	/* As sample_ksym(). If it is NULL, the machine's present table answers. */
	const struct ksym *(*ksym)(const struct sample *sample, u64 address);

	/* Returns false unless ksym() knows what the kernel had loaded there. It may be NULL. */
	bool (*kernel_place)(const struct sample *sample, u64 address, struct kernel_place *place);

	/*
	 * Only of an earlier boot's event, of which the module knows nothing: its definition, or
	 * NULL if that is lost.
	 */
	const char *(*definition)(const struct recording *recording);

	/* Opens @second on the same records, with its own place in each ring; or returns false. */
	bool (*reopen)(const struct recording *recording, struct recording *second);
};

/*
 * The records of an event, or of several that merge.h has joined, and all that is known
 * about them. It must not move once it has sources.
 */
struct recording {
	const struct recording_ops *ops;
	struct machine *machine;	/* where the records were made */
	int fd;				/* what @ops read; poll() on it waits for new records */
	struct persistent_info info;

	/* Those loaded so far. A live event can gain more, so tables by kind must grow. */
	struct source **sources;
	u32 nr_sources;
	struct kind **kinds;
	u32 nr_kinds;
	const struct source **by_id;
	const struct source **by_ring;

	/* Only of an earlier boot's event. */
	struct old_reading *old;

	/* Only of files, and of each event in them. */
	struct shelf *shelf;
	bool is_undated;		/* all that is known is that the records are older than @info */
	u64 unread_from;		/* since 1970: the span of the files that are not read; or 0 */
	u64 unread_to;

	/* Only of a merged recording. */
	struct merge *merge;
	const char *name;
	struct recording *parts;
	u32 nr_parts;

	/* Only of one of its parts. */
	u32 part_index;
	u32 first_ring;			/* the number that its ring 0 has in the whole */
	s64 time_shift;			/* what the whole adds to its times */
};

/* A recording that is not merged is its own only event. Events have a @part_index from 0. */
static inline u32 recording_nr_events(const struct recording *recording)
{
	return recording->nr_parts ?: 1;
}

static inline const struct recording *recording_event(const struct recording *recording, u32 index)
{
	return recording->nr_parts ? &recording->parts[index] : recording;
}

const struct recording *recording_ring_event(const struct recording *recording, u32 ring);

/* For messages and titles. That of a merged recording is "a+b". */
static inline const char *recording_name(const struct recording *recording)
{
	return recording->name ?: recording->info.name;
}

void recording_close(struct recording *recording);

/* Asks again, for the present time. */
static inline void recording_read_info(const struct recording *recording,
				       struct persistent_info *info)
{
	recording->ops->info(recording, info);
}

/*
 * Loads those that are new, and returns whether there were any. It is a step of its own,
 * as it takes a call for each source and records may be slipping away.
 */
bool recording_load_sources(struct recording *recording);
const struct source *recording_find_source(const struct recording *recording, u64 id);

/* The first of the sources that write to this ring alone; those with samples come first. */
static inline const struct source *recording_ring_sources(const struct recording *recording,
							  u32 ring)
{
	return ring < recording->info.nr_rings ? recording->by_ring[ring] : NULL;
}

/* Reads a source's counter on one CPU, or on all if @cpu is -1. */
static inline void recording_count(const struct recording *recording, u32 source, int cpu,
				   struct persistent_source_info *info)
{
	recording->ops->count(recording, source, cpu, info);
}

/* Returns false if the ring's number is unused. */
static inline bool recording_ring(const struct recording *recording, u32 index, u32 flags,
				  struct persistent_ring_info *info)
{
	return recording->ops->ring(recording, index, flags, info);
}

static inline u64 recording_boot_time(const struct recording *recording, u64 time)
{
	return time + (recording->info.now_boot - recording->info.now);
}

/*
 * Returns false unless @event is frozen, as every snapshot is. It must be a single event, such
 * as recording_event() gives. The time is on the clock of the items.
 */
static inline bool recording_cause(const struct recording *event, struct cause *cause)
{
	if (!event->ops->cause(event, cause))
		return false;
	cause->time += event->time_shift;
	return true;
}

/* Of a single event. */
static inline bool recording_is_adopted(const struct recording *event)
{
	return event->info.origin == PERSISTENT_ORIGIN_PROCESS;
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
