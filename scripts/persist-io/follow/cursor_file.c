// SPDX-License-Identifier: GPL-2.0
/* The cursor file's format, which docs/api/files.md describes. Version 1 must stay readable. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "follow/cursor_file.h"

#define MAGIC "persist-ctl cursor "
#define VERSION 1
#define CHECKSUM_FORMAT "crc32 %08x\n"
#define CHECKSUM_LENGTH (sizeof("crc32 12345678\n") - 1)
#define MAX_SIZE (64 * 1024 * 1024)

/*
 * Readers of version 1 refuse a new kind of line, but keep those of events that they do not
 * follow. So the last pause goes by a name that no event can have, after its event's lines.
 */
#define PAUSED "paused:"

struct ring_line {
	u32 ring;
	struct persistent_position position;
};

/* As in gzip. */
static u32 crc32(const char *data, size_t length)
{
	u32 crc = UINT32_MAX;

	for (size_t i = 0; i < length; i++) {
		crc ^= (u8)data[i];
		for (int bit = 0; bit < 8; bit++)
			crc = (crc >> 1) ^ (crc & 1 ? 0xedb88320 : 0);
	}
	return ~crc;
}

void cursor_damaged(const struct cursor *cursor, const char *cause)
{
	die("the cursor %s is damaged: %s; remove it to start from the oldest record",
	    cursor->file.label, cause);
}

/* These take the next word off *@line, which becomes NULL after the last. */
static bool take_text(char **line, char *text, size_t room)
{
	const char *word = strsep(line, " ");

	return word && *word && snprintf(text, room, "%s", word) < (int)room;
}

static bool take_number(char **line, u64 max, u64 *number)
{
	const char *word = strsep(line, " ");

	if (!word || !*word)
		return false;
	for (*number = 0; *word; word++) {
		unsigned int digit = *word - '0';

		if (digit > 9 || *number > (max - digit) / 10)
			return false;
		*number = *number * 10 + digit;
	}
	return true;
}

struct place **cursor_find(struct cursor *cursor, const char *name)
{
	struct place **link = &cursor->places;

	while (*link && strcmp((*link)->name, name))
		link = &(*link)->next;
	return link;
}

static struct place *parse_event(struct cursor *cursor, struct place *previous, char *line)
{
	struct place place = {}, **link;
	u64 id;

	if (!take_text(&line, place.name, sizeof(place.name)) ||
	    !take_text(&line, place.boot_id, sizeof(place.boot_id)) ||
	    !take_number(&line, UINT32_MAX, &id) ||
	    !take_number(&line, UINT64_MAX, &place.created) || line)
		return NULL;
	place.id = id;
	if (value_of(place.name, PAUSED)) {
		/* Such a reader may have given the place to a later event. */
		if (previous && previous->id == id && !strcmp(previous->boot_id, place.boot_id))
			previous->paused = place.created;
		return previous;
	}
	link = cursor_find(cursor, place.name);
	if (*link)
		return NULL;
	*link = xcalloc(1, sizeof(place));
	**link = place;
	return *link;
}

static bool parse_ring(struct place *place, char *line)
{
	struct persistent_position position;
	u64 ring;

	if (!take_number(&line, PERSISTENT_ADOPT_MAX - 1, &ring) || ring < place->nr_rings ||
	    !take_number(&line, UINT64_MAX, &position.next) ||
	    !take_number(&line, UINT64_MAX, &position.dropped) ||
	    !take_number(&line, UINT64_MAX, &position.clears) || line)
		return false;
	buf_add(&place->lines, &(struct ring_line){ ring, position }, sizeof(struct ring_line));
	place->nr_rings = ring + 1;
	return true;
}

static void parse_lines(struct cursor *cursor, char *text)
{
	struct place *place = NULL;
	char *line, cause[64];

	next_line(&text);
	for (unsigned int number = 2; (line = next_line(&text)); number++) {
		const char *kind = strsep(&line, " ");

		if (!strcmp(kind, "event"))
			place = parse_event(cursor, place, line);
		else if (strcmp(kind, "ring") || (place && !parse_ring(place, line)))
			place = NULL;
		if (!place) {
			snprintf(cause, sizeof(cause), "line %u makes no sense", number);
			cursor_damaged(cursor, cause);
		}
	}
}

/* The version comes before all else, as a later one may have another checksum. */
static void check_version(const struct cursor *cursor)
{
	struct buf start = {};
	char *text, *line;
	u64 version;

	statefile_read(&cursor->file, &start, 64);
	if (strncmp(buf_string(&start), MAGIC, strlen(MAGIC)))
		die("%s is not a cursor, or is damaged: its first line is wrong; name another file, or remove it",
		    cursor->file.label);
	text = start.data + strlen(MAGIC);
	line = next_line(&text);
	if (!take_number(&line, UINT32_MAX, &version) || !version || line)
		cursor_damaged(cursor, "it has no version");
	if (version > VERSION)
		die("the cursor %s has version %llu, and this persist-ctl knows only %d; upgrade, or name another file",
		    cursor->file.label, version, VERSION);
	buf_free(&start);
}

static void load(struct cursor *cursor)
{
	char checksum[CHECKSUM_LENGTH + 1];
	struct buf text = {};

	check_version(cursor);
	statefile_read(&cursor->file, &text, MAX_SIZE);
	if (strlen(buf_string(&text)) != text.length || text.length < CHECKSUM_LENGTH)
		cursor_damaged(cursor, "it is not text");
	text.length -= CHECKSUM_LENGTH;
	snprintf(checksum, sizeof(checksum), CHECKSUM_FORMAT, crc32(text.data, text.length));
	if (strcmp(text.data + text.length, checksum))
		cursor_damaged(cursor, "its checksum is wrong or missing");
	text.data[text.length] = '\0';
	parse_lines(cursor, text.data);
	buf_free(&text);
}

void cursor_open(struct cursor *cursor, const char *path)
{
	struct buf start = {};

	*cursor = (struct cursor){};
	statefile_open(&cursor->file, path);
	statefile_read(&cursor->file, &start, 1);
	if (start.length)
		load(cursor);
	else if (!cursor->file.is_new)
		note("the cursor %s is empty; starting from the oldest record", path);
	buf_free(&start);
}

static bool is_stale(const struct cursor *cursor, const struct place *old, const struct place *now)
{
	if (strcmp(old->boot_id, now->boot_id))
		note("the cursor %s is from another boot; reading '%s' from its oldest record",
		     cursor->file.label, now->name);
	else if (old->id != now->id || old->created != now->created)
		note("the cursor %s is from an earlier event named '%s'; reading this one from its oldest record",
		     cursor->file.label, now->name);
	else
		return false;
	return true;
}

/* Only for an event that has so many rings: one short line could ask for over a megabyte. */
static void spread_lines(struct place *place, u32 nr_rings)
{
	const struct ring_line *line = (const void *)place->lines.data;

	if (place->rings)
		return;
	place->rings = xcalloc(nr_rings, sizeof(*place->rings));
	place->nr_rings = nr_rings;
	for (size_t left = place->lines.length / sizeof(*line); left--; line++)
		place->rings[line->ring] = line->position;
}

struct place *cursor_place(struct cursor *cursor, const struct recording *recording, bool *is_new)
{
	struct place now = { .id = recording->info.id, .created = recording->info.created };
	struct place **link = cursor_find(cursor, recording->info.name);
	struct place *place = *link;

	memcpy(now.name, recording->info.name, sizeof(now.name));
	memcpy(now.boot_id, machine_boot_id(recording->machine), BOOT_ID_LENGTH);
	*is_new = !place || is_stale(cursor, place, &now);
	if (!place) {
		place = xcalloc(1, sizeof(*place));
		*link = place;
	}
	if (*is_new) {
		now.next = place->next;
		buf_free(&place->lines);
		free(place->rings);
		*place = now;
	}
	if (place->nr_rings > recording->info.nr_rings)
		cursor_damaged(cursor, "it has a ring that the event lacks");
	spread_lines(place, recording->info.nr_rings);
	return place;
}

struct persistent_position place_position(const struct place *place, u32 ring)
{
	const struct ring_line *line = (const void *)place->lines.data;

	for (size_t left = place->lines.length / sizeof(*line); left--; line++)
		if (line->ring == ring)
			return line->position;
	return (struct persistent_position){};
}

void place_free(struct place *place)
{
	buf_free(&place->lines);
	free(place->rings);
	free(place);
}

static void add_ring(struct buf *out, u32 ring, const struct persistent_position *at)
{
	if (at->next || at->dropped || at->clears)
		buf_printf(out, "ring %u %llu %llu %llu\n", ring, at->next, at->dropped, at->clears);
}

static void add_place(struct buf *out, const struct place *place)
{
	const struct ring_line *line = (const void *)place->lines.data;

	buf_printf(out, "event %s %s %u %llu\n", place->name, place->boot_id, place->id,
		   place->created);
	if (place->rings) {
		for (u32 i = 0; i < place->nr_rings; i++)
			add_ring(out, i, &place->rings[i]);
		return;
	}
	for (size_t left = place->lines.length / sizeof(*line); left--; line++)
		add_ring(out, line->ring, &line->position);
}

void cursor_save(struct cursor *cursor)
{
	unsigned int nr_paused = 0;
	struct buf text = {};

	buf_printf(&text, MAGIC "%d\n", VERSION);
	for (const struct place *place = cursor->places; place; place = place->next) {
		add_place(&text, place);
		if (place->paused)
			buf_printf(&text, "event " PAUSED "%u %s %u %llu\n", ++nr_paused,
				   place->boot_id, place->id, place->paused);
	}
	buf_printf(&text, CHECKSUM_FORMAT, crc32(text.data, text.length));
	statefile_replace(&cursor->file, &text);
	buf_free(&text);
}

void cursor_close(struct cursor *cursor)
{
	while (cursor->places) {
		struct place *place = cursor->places;

		cursor->places = place->next;
		place_free(place);
	}
	statefile_close(&cursor->file);
}
