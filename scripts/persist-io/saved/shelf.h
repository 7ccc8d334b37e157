/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SAVED_SHELF_H
#define PERSIST_IO_SAVED_SHELF_H

#include "saved/boots.h"
#include "saved/volume.h"

/* How far the files so far have accounted for a ring of one event, in samples. */
struct progress {
	u64 identity;
	u64 reached;		/* 0 if that is not known */
};

struct shelf_ring {
	struct persistent_ring_info info;
	bool exists;
	struct progress progress;
};

/* All events of one name from one host, in whichever boot. */
struct shelf_event {
	struct persistent_info info;	/* of the newest, but for its clocks */
	const struct boot *boot;
	u32 first_ring;
	struct shelf_ring *rings;
	bool has_cause;
	struct cause cause;
	struct buf pauses;	/* of struct persistent_pause, oldest first */
	struct buf status;	/* the newest */
	u64 saved;		/* since 1970 */
	u64 saved_at;		/* the same on the shelf's clock */
	u64 last_time;
	u64 identity;		/* of the latest file */
	u32 nr_files;
	u32 nr_restarts;
	bool is_tangled;	/* two boots cover one time, so some clock was wrong */
	bool is_ours;
	bool is_partial;	/* some file had only a selection */
};

struct shelf_source {
	struct source source;	/* its ring is by event */
	u32 event;
	u32 narrowed;
	const char *system;
	const char *format_name;
	const char *format;
};

/* Any number of files as one set of events and sources, on one clock. */
struct shelf {
	struct volume *volumes;		/* by their first time */
	size_t nr_volumes;
	struct persistent_info clocks;
	bool is_undated;
	struct counts texts;		/* lasts, and has each once */
	struct counts keys;		/* of the boots, events and sources; the value is the index */
	struct boot **boots;
	u32 nr_boots;
	struct shelf_event *events;
	u32 nr_events;
	struct shelf_source *sources;
	u32 nr_sources;
	struct counts notes[2];		/* about missing names: all, and those about files; by volume */
	struct replay *replay;
};

/* Where a file's events and sources are on the shelf. */
struct placement {
	u32 *events;
	u32 *sources;
	u64 *identities;	/* by event */
};

/* Takes over the @count paths. Exits if none can be read; complains of each that cannot. */
void shelf_fill(struct shelf *shelf, char **paths, size_t count);
void shelf_free(struct shelf *shelf);

/* Returns false, after a complaint, if the file has changed so that it no longer fits. */
bool shelf_place(struct shelf *shelf, const struct saved_file *file, struct placement *placement);
void placement_free(struct placement *placement);

/* Moves past a file's ring, and returns how far the earlier files of that event had come; or 0. */
u64 progress_pass(struct progress *progress, const struct saved_file *file,
		  const struct file_ring *ring, u64 identity);

#endif
