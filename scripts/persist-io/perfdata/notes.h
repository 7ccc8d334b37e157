/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_PERFDATA_NOTES_H
#define PERSIST_IO_PERFDATA_NOTES_H

#include <linux/perf_event.h>

#include "base/util.h"

/*
 * What a dump holds beyond perf's own records. This is a stored format, which
 * docs/api/dumps.md describes: add to it, but never renumber.
 */
#define DUMP_VERSION 2

/* PERF_RECORD_HEADER_EVENT_TYPE. perf no longer writes it, and passes over it in silence. */
#define RECORD_NOTE 65
/* perf 7 warns of one that is smaller than it once was. */
#define MIN_NOTE_SIZE 80
#define NOTE_MAGIC 0x73726570	/* "pers" */

enum note_kind {
	NOTE_HEAD	= 1,
	NOTE_BLOCK	= 2,
	NOTE_NAMES	= 3,
	NOTE_GAP	= 4,
	NOTE_TAIL	= 5,
	NOTE_END	= 6,
};

/* A payload that is too long for a record goes on in the next note of its kind. */
struct note {
	struct perf_event_header header;
	u32 magic;
	u16 kind;
	u16 padding;		/* bytes after the payload */
};

/* No name from before this block holds in it, and if it is compressed it starts a zstd frame. */
#define BLOCK_FRESH 1
#define BLOCK_COMPRESSED 2

/* Comes before each run of records. */
struct block_note {
	struct note note;
	u32 length;		/* as stored */
	u32 flags;
	u32 number;		/* from 0 */
	u32 crc;		/* of the three above, and then the stored bytes */
	u8 unused[MIN_NOTE_SIZE - sizeof(struct note) - 4 * sizeof(u32)];
};

struct end_note {
	struct note note;
	u64 tail_length;	/* of the NOTE_TAIL records just before this one */
	u8 unused[MIN_NOTE_SIZE - sizeof(struct note) - sizeof(u64)];
};

/* In a NOTE_NAMES, which tells of the sample after it. */
enum name_step {
	STEP_RING	= 0,
	STEP_TASK	= 1,
	STEP_FRAME	= 2,
	STEP_EXTRA	= 3,
};

/* A text in those: none, one that follows and gets the next number, or TEXT_FIRST + a number. */
enum { TEXT_NONE, TEXT_NEW, TEXT_FIRST };

/* Of a source: why some of its hits may have no record. */
#define NARROWED_FILTER 1
#define NARROWED_SCOPE 2

/* A reader refuses more, so a writer must stay below these. */
#define MAX_BLOB_SIZE (64 << 20)	/* of the head or the tail, unpacked */
#define MAX_BLOCK_SIZE (32 << 20)	/* unpacked */
#define MAX_WINDOW_LOG 23
#define MAX_STRETCH_SIZE (64 << 20)	/* of the names from one fresh block to the next */
#define MAX_NAME_LENGTH 8192

static inline const struct note *note_of(const struct perf_event_header *record)
{
	const struct note *note = (const void *)record;

	if (record->type != RECORD_NOTE || record->size < sizeof(*note) ||
	    note->magic != NOTE_MAGIC || note->padding > record->size - sizeof(*note))
		return NULL;
	return note;
}

static inline size_t note_length(const struct note *note)
{
	return note->header.size - sizeof(*note) - note->padding;
}

#endif
