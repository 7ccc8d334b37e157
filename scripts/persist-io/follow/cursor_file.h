/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_FOLLOW_CURSOR_FILE_H
#define PERSIST_IO_FOLLOW_CURSOR_FILE_H

#include "base/statefile.h"
#include "recording/recording.h"

/* How far one event has been read. */
struct place {
	struct place *next;
	char name[PERSISTENT_NAME_SIZE];
	char boot_id[BOOT_ID_LENGTH + 1];
	u32 id;
	u64 created;
	u64 paused;		/* the end of the latest pause that is behind the reader, or 0 */
	u32 nr_rings;
	struct buf lines;			/* the rings that the file listed */
	struct persistent_position *rings;	/* all of them; NULL until the event is asked for */
};

/* The places of any number of events, and the file that keeps them. */
struct cursor {
	struct statefile file;
	struct place *places;
};

/* Locks and loads the file, or exits and leaves it as it is. */
void cursor_open(struct cursor *cursor, const char *path);

/*
 * The event's place, whose @rings and @paused are for the caller to move. If the
 * file has none for this very event they are zeros, and *@is_new is set. One
 * for an earlier event of that name is reported, and forgotten.
 */
struct place *cursor_place(struct cursor *cursor, const struct recording *recording, bool *is_new);

/* The link that leads to the place of that name, or else the one that ends the list. */
struct place **cursor_find(struct cursor *cursor, const char *name);

/* For a place as the file gave it, of an event that has not been asked for. */
struct persistent_position place_position(const struct place *place, u32 ring);
void place_free(struct place *place);

/* Events that nobody asked for keep their places. */
void cursor_save(struct cursor *cursor);
void __noreturn cursor_damaged(const struct cursor *cursor, const char *cause);
void cursor_close(struct cursor *cursor);

#endif
