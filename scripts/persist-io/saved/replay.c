// SPDX-License-Identifier: GPL-2.0
/* Merges files by time. Each is open only from its first record to its last. */
#include <stdint.h>
#include <stdlib.h>

#include "saved/replay.h"

/* Each takes a descriptor, and up to some megabytes. */
#define MAX_AT_ONCE 256

/* Counts of a ring's samples since its event was made. */
struct place {
	u64 known;		/* so many are accounted for by earlier files; 0 if that is not known */
	u64 passed;		/* and so many are behind this file's reader */
};

/* A file that is being read. */
struct player {
	struct volume *volume;
	struct saved_file *file;
	struct placement placement;
	struct place *places;	/* by its ring */
	struct item *item;	/* with the file's own numbers, until it is given */
	u64 due;
};

struct ring_state {
	struct progress progress;
	u64 last_time;
	const struct volume *last_volume;
	u64 last_identity;
	struct item waiting;	/* a gap that is to lead the ring's next record; or an empty one */
};

/* Of an event's latest file. */
struct life {
	u64 identity;		/* or 0 */
	s64 start;
};

struct replay {
	struct shelf *shelf;
	const struct recording *recording;
	bool with_sideband;
	size_t next_volume;
	struct player players[MAX_AT_ONCE];	/* in the order of their volumes */
	u32 nr_players;
	struct player *spent;	/* its item has been given */
	struct ring_state *rings;
	struct life *lives;	/* by event */
	u64 now;

	struct buf gaps;	/* of struct item: to be given before all else */
	size_t gaps_given;
	struct item *held;	/* to be given after them */
	bool has_ended;
};

static u32 ring_on_shelf(const struct replay *replay, const struct player *player, u32 own)
{
	const u32 event = player->file->rings[own].event;

	return replay->shelf->events[player->placement.events[event]].first_ring + own -
	       player->file->events[event].first_ring;
}

static void add_gap(struct replay *replay, u32 ring, int cpu, struct gap gap, u64 to)
{
	const struct item item = {
		.kind = ITEM_GAP,
		.event = recording_ring_event(replay->recording, ring),
		.ring = ring,
		.cpu = cpu,
		.order = replay->now,
		.gap = gap,
		.gap_from = replay->now,
		.gap_to = to,
	};

	buf_add(&replay->gaps, &item, sizeof(item));
}

/* It goes to the busiest ring, whose next record shows that the event is whole again. */
static void add_gap_of_event(struct replay *replay, u32 index, u32 flags, u64 to)
{
	const struct shelf_event *event = &replay->shelf->events[index];
	u32 busiest = 0;

	for (u32 i = 1; i < event->info.nr_rings; i++)
		if (event->rings[i].info.records > event->rings[busiest].info.records)
			busiest = i;
	add_gap(replay, event->first_ring + busiest, -1,
		(struct gap){ flags == GAP_DATE_SET ? 0 : PERSISTENT_UNKNOWN, flags }, to);
}

static void meet_rings(struct replay *replay, struct player *player)
{
	const struct saved_file *file = player->file;
	const u64 start = player->volume->first_time;

	for (u32 i = 0; i < file->nr_events; i++) {
		const u32 event = player->placement.events[i];
		const u64 identity = player->placement.identities[i];
		struct life *life = &replay->lives[event];

		if (life->identity && life->identity != identity)
			add_gap_of_event(replay, event, GAP_RESTARTED, start);
		else if (life->identity && life->start != player->volume->start)
			add_gap_of_event(replay, event, GAP_DATE_SET, start);
		*life = (struct life){ identity, player->volume->start };
	}
	player->places = xcalloc(file->nr_rings, sizeof(*player->places));
	for (u32 i = 0; i < file->nr_rings; i++) {
		const struct file_ring *own = &file->rings[i];
		const u32 ring = ring_on_shelf(replay, player, i);
		const u64 known = progress_pass(&replay->rings[ring].progress, file, own,
						player->placement.identities[own->event]);

		if (!known || !file->is_whole || !own->account.has_span)
			continue;
		player->places[i] = (struct place){ known, own->account.from };
		if (own->account.from > known)
			add_gap(replay, ring, own->cpu,
				(struct gap){ own->account.from - known, GAP_NO_FILE }, start);
	}
}

static void advance(const struct replay *replay, struct player *player)
{
	do {
		player->item = player->file->ops->next(player->file);
	} while (player->item && player->item->kind == ITEM_SIDEBAND && !replay->with_sideband);
	/* The others keep their places among the file's samples. */
	if (player->item && player->item->kind == ITEM_SAMPLE && player->item->sample.time)
		player->due = player->item->sample.time + player->volume->shift;
}

static void stop(struct replay *replay, struct player *player)
{
	player->file->ops->end(player->file);
	volume_put(player->volume, player->file);
	placement_free(&player->placement);
	free(player->places);
	replay->nr_players--;
	memmove(player, player + 1, (replay->players + replay->nr_players - player) * sizeof(*player));
}

static void start(struct replay *replay, struct volume *volume)
{
	struct player player = { .volume = volume, .due = volume->first_time };

	if (replay->nr_players == MAX_AT_ONCE)
		die("more than %d of the files cover the same time; read fewer at a time", MAX_AT_ONCE);
	player.file = volume->is_left_out ? NULL : volume_get(volume);
	if (!player.file)
		return;
	if (!shelf_place(replay->shelf, player.file, &player.placement)) {
		volume_put(volume, player.file);
		return;
	}
	meet_rings(replay, &player);
	player.file->ops->begin(player.file, &replay->shelf->texts);
	advance(replay, &player);
	replay->players[replay->nr_players++] = player;
	if (!player.item)
		stop(replay, &replay->players[replay->nr_players - 1]);
}

/* NULL if another file has to be started first, or all have ended. */
static struct player *earliest(struct replay *replay)
{
	const struct shelf *shelf = replay->shelf;
	struct player *first = replay->players;

	if (!replay->nr_players)
		return NULL;
	for (u32 i = 1; i < replay->nr_players; i++)
		if (replay->players[i].due < first->due)
			first = &replay->players[i];
	if (replay->next_volume < shelf->nr_volumes &&
	    shelf->volumes[replay->next_volume].first_time <= first->due)
		return NULL;
	return first;
}

/* A new dump may be made of the record, so it must agree with its source and its time. */
static void recast(const struct replay *replay, const struct player *player, struct item *item)
{
	struct sample *sample = &item->sample;
	const u64 own_id = sample->source->id;
	u64 *words = (u64 *)item->record;
	int place;

	sample->source = replay->recording->sources[player->placement.sources[sample->source->index]];
	if (item->kind == ITEM_SIDEBAND) {
		sample->time = sample->time ? sample->time + player->volume->shift : replay->now;
		return;
	}
	if (sample->time && player->volume->shift) {
		sample->time += player->volume->shift;
		words[sample->time_word - words] = sample->time;
	}
	place = own_id == sample->source->id ? -1 : sample_id_place(sample->source->attr.sample_type, true);
	if (place >= 0)
		words[1 + place] = sample->source->id;
}

/* Two dumps of one event have the same records where they overlap. A selection has no counts. */
static bool is_repeat(const struct player *player, const struct item *item, u32 own,
		      struct ring_state *ring)
{
	const u64 identity = player->placement.identities[player->file->rings[own].event];
	struct place *place = &player->places[own];

	if (place->known ? ++place->passed <= place->known :
			   identity && ring->last_identity == identity &&
			   ring->last_volume != player->volume && ring->last_time == item->sample.time)
		return true;
	ring->last_time = item->sample.time;
	ring->last_volume = player->volume;
	ring->last_identity = identity;
	return false;
}

static void release_waiting(struct replay *replay, struct ring_state *ring)
{
	if (gap_is_empty(&ring->waiting.gap))
		return;
	buf_add(&replay->gaps, &ring->waiting, sizeof(ring->waiting));
	ring->waiting.gap = (struct gap){};
}

/* Returns false if it is not to be given now. */
static bool take_gap(const struct replay *replay, const struct player *player, struct item *item,
		     u32 own, bool gaps_early)
{
	const struct shelf *shelf = replay->shelf;
	struct ring_state *ring = &replay->rings[item->ring];
	struct place *place = &player->places[own];
	const bool is_open = item->gap_to == UINT64_MAX;
	const u64 end = item->after.next;

	/* What a later dump counts as lost, an earlier one may have. */
	if (place->known && item->gap.lost != PERSISTENT_UNKNOWN) {
		const bool is_old = end <= place->known && place->passed < place->known;

		place->passed = end;
		if (is_old)
			return false;
		if (end >= place->known && item->gap.lost > end - place->known)
			item->gap.lost = end - place->known;
	}
	item->after = (struct persistent_position){};
	item->gap_from += item->gap_from ? player->volume->shift : 0;
	if (!is_open)
		item->gap_to += player->volume->shift;
	else if (player->volume != &shelf->volumes[shelf->nr_volumes - 1])
		item->gap_to = player->file->clocks.now + player->volume->shift;
	item->order = is_open ? ring->last_time : item->gap_to;
	if (gaps_early || !item->gap_from || is_open || !gap_is_empty(&ring->waiting.gap))
		return !gap_is_empty(&item->gap);
	ring->waiting = *item;
	return false;
}

static struct item *take(struct replay *replay, struct player *player, bool gaps_early)
{
	struct item *item = player->item;
	const u32 own = item->ring;
	struct ring_state *ring;

	if (own == ANY_RING) {
		memset(player->places, 0, player->file->nr_rings * sizeof(*player->places));
		for (u32 i = 0; i < player->file->nr_events; i++)
			add_gap_of_event(replay, player->placement.events[i], GAP_DAMAGED, UINT64_MAX);
		return NULL;
	}
	item->ring = ring_on_shelf(replay, player, own);
	item->event = recording_event(replay->recording,
				      player->placement.events[player->file->rings[own].event]);
	ring = &replay->rings[item->ring];
	if (item->kind == ITEM_GAP)
		return take_gap(replay, player, item, own, gaps_early) ? item : NULL;
	recast(replay, player, item);
	item->order = item->sample.time;
	if (item->kind == ITEM_SIDEBAND)
		return item;
	if (is_repeat(player, item, own, ring))
		return NULL;
	replay->now = item->order;
	release_waiting(replay, ring);
	return item;
}

static void step(struct replay *replay, bool gaps_early)
{
	struct player *player = replay->spent;

	if (player) {
		advance(replay, player);
		if (!player->item)
			stop(replay, player);
	}
	player = earliest(replay);
	replay->spent = player;
	if (player) {
		replay->held = take(replay, player, gaps_early);
	} else if (replay->next_volume < replay->shelf->nr_volumes) {
		start(replay, &replay->shelf->volumes[replay->next_volume++]);
	} else {
		for (u32 i = 0; i < replay->recording->info.nr_rings; i++)
			release_waiting(replay, &replay->rings[i]);
		replay->has_ended = true;
	}
}

struct item *replay_next(struct shelf *shelf, bool gaps_early)
{
	struct replay *replay = shelf->replay;

	for (;;) {
		struct item *item = replay->held;

		if (replay->gaps_given < replay->gaps.length) {
			replay->gaps_given += sizeof(*item);
			return (struct item *)(replay->gaps.data + replay->gaps_given) - 1;
		}
		replay->gaps.length = 0;
		replay->gaps_given = 0;
		replay->held = NULL;
		if (item || replay->has_ended)
			return item;
		step(replay, gaps_early);
	}
}

void replay_open(struct shelf *shelf, const struct recording *recording, bool with_sideband)
{
	struct replay *replay = xcalloc(1, sizeof(*replay));

	replay->shelf = shelf;
	replay->recording = recording;
	replay->with_sideband = with_sideband;
	replay->rings = xcalloc(recording->info.nr_rings, sizeof(*replay->rings));
	replay->lives = xcalloc(shelf->nr_events, sizeof(*replay->lives));
	shelf->replay = replay;
}

void replay_close(struct shelf *shelf)
{
	struct replay *replay = shelf->replay;

	while (replay->nr_players)
		stop(replay, &replay->players[replay->nr_players - 1]);
	buf_free(&replay->gaps);
	free(replay->rings);
	free(replay->lives);
	free(replay);
}
