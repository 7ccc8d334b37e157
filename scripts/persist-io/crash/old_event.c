// SPDX-License-Identifier: GPL-2.0
/* Makes an event of its books and its rings. What they say is checked here, and trusted after. */
#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#include "crash/old_event.h"
#include "crash/old_ring.h"
#include "machine/cpulist.h"

/* A record can be later than the last sign of life, as when only NMIs get through a lockup. */
#define MAX_SILENCE (24 * 3600 * NSEC_PER_SEC)
/* The fast clock that records use can differ from the exact one by this much. */
#define CLOCK_SLACK (NSEC_PER_SEC / 1000)
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

static const struct entry *latest_state(const struct remains *remains, u64 serial)
{
	const struct entries all = remains_all(remains, serial, PERSISTENT_ENTRY_EVENT);

	return all.count ? &all.each[all.count - 1] : NULL;
}

/* The name goes into a path. */
const char *old_event_name(const struct remains *remains, u64 serial)
{
	const struct entry *entry = latest_state(remains, serial);
	const struct persistent_event_entry *state = entry ? entry->data : NULL;

	if (!state || !memchr(state->name, 0, sizeof(state->name)) || !isalpha((u8)*state->name) ||
	    state->name[strspn(state->name, NAME_LETTERS)] || state->nr_rings > PERSISTENT_ADOPT_MAX ||
	    state->origin > PERSISTENT_ORIGIN_PROCESS || state->mode > PERSISTENT_MODE_KEEP)
		return NULL;
	return state->name;
}

static bool is_adopted(const struct old_event *event)
{
	return event->info.origin == PERSISTENT_ORIGIN_PROCESS;
}

static const char *take_text(const char **at, const char *end)
{
	const char *text = *at, *stop = memchr(text, 0, end - text);

	if (!stop)
		return NULL;
	*at = stop + 1;
	return text;
}

static void read_source(struct old_event *event, const struct entry *entry)
{
	const struct persistent_source_entry *told = entry->data;
	const char *at = (const char *)(told + 1), *end = (const char *)entry->data + entry->length;
	struct old_source *source = &event->sources[told->index];

	if (told->attr_size > (size_t)(end - at))
		return;
	memcpy(&source->attr, at, told->attr_size < sizeof(source->attr) ? told->attr_size : sizeof(source->attr));
	source->attr.size = sizeof(source->attr);
	at += told->attr_size;
	source->name = take_text(&at, end);
	source->format_name = take_text(&at, end);
	source->is_known = true;
	if (is_adopted(event)) {
		source->id = told->id;
		source->cpu = told->cpu >= 0 && told->cpu < CPULIST_MAX ? told->cpu : -1;
		source->ring = (u32)told->ring < event->info.nr_rings ? told->ring : -1;
		return;
	}
	/* All else is settled by how a compact record is expanded. */
	source->attr.sample_type &= PERF_SAMPLE_RAW | PERF_SAMPLE_CALLCHAIN;
	source->attr.sample_type |= PERSISTENT_SAMPLE_TYPE;
	source->attr.sample_id_all = 1;
}

static void load_sources(struct old_event *event)
{
	const struct remains *remains = event->boot->remains;
	struct entries all = remains_all(remains, event->owner, PERSISTENT_ENTRY_SOURCE);

	while (all.count && all.each[all.count - 1].key >= PERSISTENT_ADOPT_MAX)
		all.count--;
	event->info.nr_sources = all.count ? all.each[all.count - 1].key + 1 : 1;
	event->sources = xcalloc(event->info.nr_sources, sizeof(*event->sources));
	/* One whose entry is lost keeps its number, as a dummy that takes no record. */
	for (u32 i = 0; i < event->info.nr_sources; i++)
		event->sources[i] = (struct old_source){
			.id = is_adopted(event) ? UINT64_MAX - i : persistent_source_id(i),
			.cpu = -1,
			.ring = -1,
			.name = "unknown",
			.attr = {
				.type = PERF_TYPE_SOFTWARE,
				.size = sizeof(struct perf_event_attr),
				.config = PERF_COUNT_SW_DUMMY,
				.sample_type = PERSISTENT_SAMPLE_TYPE,
				.sample_id_all = 1,
			},
		};
	for (size_t i = 0; i < all.count; i++)
		read_source(event, &all.each[i]);

	for (u32 i = 0; i < event->info.nr_sources; i++) {
		const struct entries standings = remains_find(remains, event->owner, PERSISTENT_ENTRY_STANDING, i);

		if (standings.count)
			event->sources[i].standing = *(const struct persistent_standing *)standings.each[standings.count - 1].data;
		event->nr_missing_sources += !event->sources[i].is_known;
	}
}

static struct expectation expect(const struct old_event *event)
{
	const struct perf_event_attr **attrs = xcalloc(event->info.nr_sources, sizeof(*attrs));
	const struct entry *owner = latest_state(event->boot->remains, event->owner);
	const u64 created = owner ? ((const struct persistent_event_entry *)owner->data)->created : 0;
	const u64 alive = event->boot->label.now_boot;

	for (u32 i = 0; i < event->info.nr_sources; i++)
		attrs[i] = event->sources[i].is_known ? &event->sources[i].attr : NULL;
	return (struct expectation){
		.attrs = attrs,
		.nr_sources = event->info.nr_sources,
		.earliest = created > CLOCK_SLACK ? created - CLOCK_SLACK : 1,
		.latest = event->boot->is_undated ? INT64_MAX / 2 : alive + MAX_SILENCE,
	};
}

/* Returns false if there is none of that number. */
static bool load_ring(struct old_event *event, u32 index, const struct expectation *expected, u64 *budget)
{
	struct frames *frames = &event->rings[index];
	struct old_ring ring;
	bool is_compact;

	if (!old_ring_load(&ring, event->boot->remains, event->serial, index, budget))
		return false;
	is_compact = ring.entry->format == PERSISTENT_FORMAT_COMPACT;
	if (is_compact != is_adopted(event) && ring.entry->cpu >= -1 && ring.entry->cpu < CPULIST_MAX) {
		frames->info = (struct persistent_ring_info){
			.size = sizeof(frames->info),
			.index = index,
			.cpu = ring.entry->cpu,
			.format = ring.entry->format,
			.data_size = ring.size,
		};
		if (is_compact)
			salvage_compact(frames, &ring, expected);
		else
			salvage_perf(frames, &ring);
	}
	free(ring.page);
	return frames->info.size;
}

/* Returns the time of the newest record, if it can tell. */
static u64 load_rings(struct old_event *event, u32 nr_used)
{
	const struct memory *memory = event->boot->remains->memory;
	const struct expectation expected = expect(event);
	u64 budget = memory->bytes ? memory->size : UINT64_MAX, newest = 0;
	u32 nr_found = 0;

	event->rings = xcalloc(event->info.nr_rings + 1, sizeof(*event->rings));
	for (u32 i = 0; i < event->info.nr_rings; i++) {
		const struct frames *frames = &event->rings[i];

		nr_found += load_ring(event, i, &expected, &budget);
		event->nr_records += frames->info.records;
		event->nr_damaged += frames->nr_damaged;
		newest = frames->newest > newest ? frames->newest : newest;
	}
	event->nr_missing_rings = nr_used > nr_found ? nr_used - nr_found : 0;
	/* Whoever reads the dump must not take it for all that happened. */
	for (u32 i = 0; event->nr_missing_rings && i < event->info.nr_rings; i++) {
		if (event->rings[i].info.size)
			continue;
		event->rings[i].info = (struct persistent_ring_info){
			.size = sizeof(event->rings[i].info), .index = i, .cpu = -1,
			.format = is_adopted(event) ? PERSISTENT_FORMAT_PERF : PERSISTENT_FORMAT_COMPACT,
		};
		frames_add_gap(&event->rings[i], PERSISTENT_UNKNOWN, GAP_BAD_MEMORY);
		break;
	}
	free((void *)expected.attrs);
	return newest;
}

void old_event_load(struct old_event *event, struct old_boot *boot, u64 serial)
{
	const struct entry *entry = latest_state(boot->remains, serial);
	const struct persistent_event_entry *state = entry->data;
	const u64 slept = boot->machine.ops->time_slept(&boot->machine);

	*event = (struct old_event){
		.boot = boot,
		.serial = serial,
		.owner = state->parent ?: serial,
		.state = entry,
		.info = {
			.size = sizeof(event->info),
			.id = state->id,
			.origin = state->origin,
			.mode = state->mode,
			.nr_rings = state->nr_rings,
			.clockid = state->origin == PERSISTENT_ORIGIN_PROCESS ? state->clockid : CLOCK_BOOTTIME,
			.created = state->created,
			.suspended = slept > state->slept + CLOCK_SLACK ? slept - state->slept : 0,
		},
	};
	strcpy(event->info.name, state->name);
	event->definition = remains_text(boot->remains, event->owner, PERSISTENT_TEXT_DEFINITION, 0, 0, NULL);
	load_sources(event);
	old_boot_set_clocks(boot, &event->info, load_rings(event, state->nr_used_rings));
}
