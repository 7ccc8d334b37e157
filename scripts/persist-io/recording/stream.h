/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_RECORDING_STREAM_H
#define PERSIST_IO_RECORDING_STREAM_H

#include "recording/frame.h"
#include "recording/pauses.h"
#include "recording/sample.h"

enum item_kind {
	ITEM_SAMPLE,
	ITEM_SIDEBAND,		/* any other record that perf itself wrote */
	ITEM_GAP,
	ITEM_PAUSE,		/* only after stream_give_pauses() */
};

/* What only files have. Dumps keep these, so never renumber. */
#define GAP_DAMAGED (1U << 16)
#define GAP_RESTARTED (1U << 17)	/* between two events of one name */
#define GAP_NO_FILE (1U << 18)
#define GAP_DATE_SET (1U << 19)		/* nothing is lost, but the times jump */
#define GAP_BAD_MEMORY (1U << 20)	/* these two are from a crash */
#define GAP_UNFINISHED (1U << 21)

struct gap {
	u64 lost;		/* or PERSISTENT_UNKNOWN */
	u32 flags;		/* PERSISTENT_FRAME_* and GAP_* */
};

struct item {
	enum item_kind kind;
	const struct recording *event;	/* which of the recording's events has its ring */
	u32 ring;
	int cpu;		/* -1 if unknown */
	u64 order;		/* the time by which it was merged */
	struct persistent_position after;	/* where its ring goes on */

	/* A sample that the selection leaves out, or a gap that can have held only such. */
	bool is_unselected;

	/* Of an ITEM_GAP. An ITEM_PAUSE has its two ends in these times. */
	struct gap gap;
	u64 gap_from;		/* the lost records are no older than this, */
	u64 gap_to;		/* and no newer than this */

	/* Of an ITEM_PAUSE, which holds for all of @event's CPUs, and has no ring or position. */
	u32 pause_flags;	/* PERSISTENT_PAUSE_* */
	bool is_repeat;		/* this pause has been given before */

	/* Of a record. */
	const struct perf_event_header *record;
	struct sample sample;
	const char *comm;	/* COMM_SIZE bytes, padded with NULs; or NULL */
	struct pause_list paused;	/* for print/ to mark; the stream leaves it empty */

	/* Of a sample from a dump that has its names; otherwise NULL. The strings last. */
	const struct frame *frames;	/* its ip, and then what chain_next() gives */
	u32 nr_frames;
	const char *cgroup;	/* for item_cgroup() */
};

/* All of a recording's rings, merged by time, in one pass or in many. It may load sources. */
struct stream;

/* Reads from every ring at once, and only then loads the sources: so no record lacks its own. */
struct stream *stream_open(struct recording *recording);

/*
 * Call this before the first stream_next() to get an ITEM_PAUSE for each stop or freeze between
 * samples. It comes before the first sample that is later than its start. A few samples may lie
 * inside it, so it comes again, with @is_repeat, before each further one of its event up to the
 * first after its end. So whoever drops all open intervals at each never measures across one.
 * A pause that has not ended is not given: that event's samples just end.
 */
void stream_give_pauses(struct stream *stream);

/*
 * For many passes, each started by stream_begin(). @from has a position for
 * each ring; all zeros is the event's creation. Side-band rings are read from
 * their start whatever it says, since later samples need the names in them.
 * Returns NULL if a ring has not reached its position.
 */
struct stream *stream_open_at(struct recording *recording, const struct persistent_position *from);

/*
 * For a reader that is new to the event, before its first pass: passes over
 * what has been cleared, and moves the zeros in @from to match.
 */
void stream_skip_cleared(struct stream *stream, struct persistent_position *from);

/* Or for one that is not: an earlier reader has had all up to @time, so any loss is later. */
void stream_resume_after(struct stream *stream, u64 time);

/*
 * Starts a pass, once the last has ended, and updates the event's clocks. The
 * rings cannot be read at one instant, so what is written meanwhile is held
 * back for the next pass, where it finds its place among the others.
 */
void stream_begin(struct stream *stream);

/*
 * Before the first item: a gap between two records of a ring is to follow the older at once,
 * rather than lead the newer. So other rings' records from within it come after it.
 */
void stream_give_gaps_early(struct stream *stream);

/* Whether the pass has held records back. poll() does not know of those. */
bool stream_holds_back(const struct stream *stream);

/* Leaves items out of a stream of one pass. select/filter.h has the way to use it. */
struct stream_filter {
	/* Answers for stream_next(), from stream_next_unfiltered(). */
	struct item *(*next)(struct stream_filter *filter, struct stream *stream);
	void (*close)(struct stream_filter *filter);
};

void stream_set_filter(struct stream *stream, struct stream_filter *filter);
struct stream_filter *stream_get_filter(const struct stream *stream);
struct item *stream_next_unfiltered(struct stream *stream);

/* The next item, valid until the next call; NULL at the end of the pass. */
const struct item *stream_next(struct stream *stream);

/* Whether a position in this ring is of any use to stream_open_at(). */
bool stream_can_resume(const struct stream *stream, u32 ring);

/* Tells of loss that no gap can show: samples that perf never took. */
void stream_note_throttling(const struct stream *stream);
void stream_close(struct stream *stream);

static inline bool gap_is_empty(const struct gap *gap)
{
	return !gap->lost && !gap->flags;
}

/* In words, such as "CPU 1: 20 records lost". */
void gap_describe(struct buf *out, const struct gap *gap, int cpu);

#endif
