// SPDX-License-Identifier: GPL-2.0
/*
 * Tells when several events have recorded one error. Their records have the
 * same bytes and CPU, but each has read the clock for itself. Equal records in
 * one event are always separate errors.
 */
#include <stdlib.h>

#include "ras/copies.h"

/* Microseconds would do, but for a CPU that firmware or a hypervisor has held up. */
#define MAX_DISTANCE NSEC_PER_SEC

/* FNV-1a. The bytes start with the tracepoint's id. */
static u64 digest_of(const struct sample *sample)
{
	u64 digest = 0xcbf29ce484222325;

	for (u32 i = 0; i < sample->raw_size; i++)
		digest = (digest ^ sample->raw[i]) * 0x100000001b3;
	return digest;
}

static bool has_event(const struct sighting *sighting, u32 id)
{
	for (size_t i = 0; i < sighting->nr_events; i++)
		if (sighting->events[i] == id)
			return true;
	return false;
}

static void add_event(struct sighting *sighting, u32 id)
{
	sighting->events = xreallocarray(sighting->events, sighting->nr_events + 1, sizeof(id));
	sighting->events[sighting->nr_events++] = id;
}

bool ras_is_copy(struct ras_copies *copies, const struct recording *recording,
		 const struct item *item)
{
	u64 digest = digest_of(&item->sample),
	    time = recording_boot_time(recording, item->sample.time);
	/* An adopted ring has records from before the event was created. */
	u64 born = recording_is_adopted(recording) ? 0 : recording->info.created;
	u64 least = MAX_DISTANCE;
	struct sighting *match = NULL;

	if (!item->sample.raw)
		return false;
	for (size_t i = 0; i < RAS_SIGHTINGS; i++) {
		struct sighting *old = &copies->sightings[i];
		u64 distance = time > old->time ? time - old->time : old->time - time;

		if (old->digest == digest && old->cpu == item->cpu && distance < least &&
		    old->time >= born && !has_event(old, recording->info.id)) {
			match = old;
			least = distance;
		}
	}
	if (match) {
		add_event(match, recording->info.id);
		return true;
	}
	match = &copies->sightings[copies->next++ % RAS_SIGHTINGS];
	free(match->events);
	*match = (struct sighting){ .digest = digest, .time = time, .cpu = item->cpu };
	add_event(match, recording->info.id);
	return false;
}

void ras_copies_free(struct ras_copies *copies)
{
	for (size_t i = 0; i < RAS_SIGHTINGS; i++)
		free(copies->sightings[i].events);
}
