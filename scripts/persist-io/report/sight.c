// SPDX-License-Identifier: GPL-2.0
/* Follows gaps and pauses, to tell for which times the records of all CPUs are whole. */
#include <stdint.h>
#include <stdlib.h>

#include "report/sight.h"

static void set_blind(struct sight *sight, const struct recording *event, u32 ring, bool is_blind)
{
	sight->nr_blind[event->part_index] += is_blind - sight->is_blind[ring];
	sight->is_blind[ring] = is_blind;
}

/* A ring that has wrapped tells so only with its oldest record, long after quiet rings start. */
void sight_init(struct sight *sight, const struct roles *roles)
{
	const struct recording *recording = roles->report->recording;

	*sight = (struct sight){
		.roles = roles,
		.is_blind = xcalloc(recording->info.nr_rings, sizeof(bool)),
		.has_spoken = xcalloc(recording->info.nr_rings, sizeof(bool)),
		.nr_blind = xcalloc(recording_nr_events(recording), sizeof(u32)),
	};
	for (u32 i = 0; i < recording->info.nr_rings; i++) {
		const struct recording *event = recording_ring_event(recording, i);
		struct persistent_ring_info ring;

		if (event->info.mode == PERSISTENT_MODE_OVERWRITE &&
		    recording_ring(recording, i, PERSISTENT_RING_STATS, &ring) &&
		    ring.format != PERSISTENT_FORMAT_SIDEBAND && ring.lost)
			set_blind(sight, event, i, true);
	}
}

void sight_free(struct sight *sight)
{
	free(sight->is_blind);
	free(sight->has_spoken);
	free(sight->nr_blind);
}

void sight_break(struct sight *sight, enum topic topic, u64 time)
{
	if (sight->since[topic] < time)
		sight->since[topic] = time;
}

static void break_event(struct sight *sight, const struct recording *event, u64 time)
{
	for (enum topic topic = 0; topic < NR_TOPICS; topic++)
		if (sight->roles->teller[topic] == event)
			sight_break(sight, topic, time);
}

static void note_sample(struct sight *sight, const struct item *item)
{
	const u64 time = item->sample.time;

	for (enum topic topic = 0; sight->now && time > sight->now && topic < NR_TOPICS; topic++) {
		const struct recording *teller = sight->roles->teller[topic];

		if (teller && sight->nr_blind[teller->part_index])
			sight->unseen[topic] += time - sight->now;
	}
	if (time > sight->now)
		sight->now = time;
	sight->has_spoken[item->ring] = true;
	if (sight->is_blind[item->ring]) {
		set_blind(sight, item->event, item->ring, false);
		break_event(sight, item->event, time);
	}
}

static bool note_gap(struct sight *sight, const struct item *item)
{
	struct persistent_ring_info ring;

	if (recording_ring(sight->roles->report->recording, item->ring, 0, &ring) &&
	    ring.format == PERSISTENT_FORMAT_SIDEBAND)
		return false;
	/* A clear empties all rings at once, so none of them lacks what another has. */
	if (item->gap.flags == PERSISTENT_FRAME_CLEARED && !sight->has_spoken[item->ring] &&
	    !sight->is_blind[item->ring])
		return false;
	set_blind(sight, item->event, item->ring, true);
	return true;
}

bool sight_note(struct sight *sight, const struct item *item)
{
	if (item->kind == ITEM_GAP)
		return note_gap(sight, item);
	if (item->kind == ITEM_PAUSE)
		break_event(sight, item->event, item->gap_to);
	else
		note_sample(sight, item);
	return item->kind == ITEM_PAUSE;
}
