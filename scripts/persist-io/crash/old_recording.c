// SPDX-License-Identifier: GPL-2.0
/* An earlier boot's event as a recording. It can be read once, from its start. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "crash/old_event.h"
#include "crash/old_maps.h"
#include "recording/format.h"

struct old_reading {
	const struct old_event *event;
	size_t offsets[];	/* by ring */
};

static const struct old_event *event_of(const struct recording *recording)
{
	return recording->old->event;
}

static void read_info(const struct recording *recording, struct persistent_info *info)
{
	*info = event_of(recording)->info;
}

static void look_up_source(const struct recording *recording, u32 index, struct source *source)
{
	const struct old_source *old = &event_of(recording)->sources[index];

	source->event = recording;
	source->index = index;
	source->state = old->standing.state;
	source->changed = old->standing.changed;
	source->id = old->id;
	source->cpu = old->cpu;
	source->ring = old->ring;
	source->attr = old->attr;
	source->name = old->name && *old->name ? xasprintf("%.*s", PERSISTENT_SOURCE_NAME_SIZE - 1, old->name) : NULL;
}

static bool look_up_ring(const struct recording *recording, u32 index, u32 flags,
			 struct persistent_ring_info *info)
{
	(void)flags;
	*info = event_of(recording)->rings[index].info;
	return info->size;
}

static u32 read_ring(const struct recording *recording, u32 ring, u32 flags, void *buffer, u32 room,
		     bool *more)
{
	(void)flags;
	return frames_read(&event_of(recording)->rings[ring], &recording->old->offsets[ring], buffer, room, more);
}

static bool is_enabled(const struct recording *recording)
{
	(void)recording;
	return false;
}

static u32 read_pauses(const struct recording *recording, struct persistent_pause *pauses)
{
	const struct entry *entry = event_of(recording)->state;
	const struct persistent_event_entry *state = entry ? entry->data : NULL;

	if (!state || state->nr_pauses > PERSISTENT_PAUSES_MAX ||
	    state->nr_pauses * sizeof(*pauses) > entry->length - sizeof(*state))
		return 0;
	memcpy(pauses, state + 1, state->nr_pauses * sizeof(*pauses));
	return state->nr_pauses;
}

static bool read_cause(const struct recording *recording, struct cause *cause)
{
	const struct old_event *event = event_of(recording);
	const struct persistent_event_entry *state = event->state ? event->state->data : NULL;
	const char *source = "manual";

	if (!state || !(state->flags & PERSISTENT_EVENT_FROZEN))
		return false;
	if (state->frozen_source != UINT32_MAX)
		source = state->frozen_source < event->info.nr_sources ? event->sources[state->frozen_source].name : NULL;
	*cause = (struct cause){ .time = state->frozen_time, .cpu = state->frozen_cpu };
	snprintf(cause->source, sizeof(cause->source), "%s", source ?: "unknown");
	return true;
}

static bool read_format(const struct recording *recording, const struct source *source,
			struct trace_format *format)
{
	const struct old_event *event = event_of(recording);
	const struct old_source *old = &event->sources[source->index];
	const char *colon = old->format_name ? strchr(old->format_name, ':') : NULL;
	static bool has_told;

	if (colon)
		format->text = old->format ? xstrdup(old->format) :
			remains_text(event->boot->remains, event->owner, PERSISTENT_TEXT_FORMAT, old->attr.config, 0, NULL);
	if (!format->text) {
		if (!has_told)
			note("%s: the format of a source is lost, so its fields are not decoded", event->info.name);
		has_told = true;
		return false;
	}
	format->system = plain_copy(old->format_name, colon - old->format_name);
	format->name = plain_copy(colon + 1, PERSISTENT_SOURCE_NAME_SIZE);
	format->is_from_file = true;
	return true;
}

static enum maps_answer read_maps(const struct recording *recording, int pid, u64 time, struct kept_maps *kept)
{
	const struct old_event *event = event_of(recording);

	return old_maps_find(event->boot->remains, event->owner, pid, time, kept);
}

/* perf's ids may be those of another hierarchy. */
static const char *cgroup_path(const struct recording *recording, u64 id)
{
	const struct entries found = remains_find(event_of(recording)->boot->remains, 0, PERSISTENT_ENTRY_CGROUP, (u32)id);
	const size_t skip = sizeof(struct persistent_cgroup_name);

	for (size_t i = 0; !recording_is_adopted(recording) && i < found.count; i++) {
		const char *path = (const char *)found.each[i].data + skip;

		if (memchr(path, 0, found.each[i].length - skip) && *path == '/')
			return path;
	}
	return NULL;
}

static const struct ksym *find_place(const struct sample *sample, u64 address, struct kernel_place *place)
{
	const struct recording *recording = sample->source->event;

	return old_symbols_find(old_boot_symbols(event_of(recording)->boot), address,
				recording_boot_time(recording, sample->time), place);
}

static const struct ksym *find_ksym(const struct sample *sample, u64 address)
{
	return find_place(sample, address, NULL);
}

static bool kernel_place(const struct sample *sample, u64 address, struct kernel_place *place)
{
	const struct ksym *symbol = find_place(sample, address, place);

	return symbol && symbol->module;
}

static const char *definition(const struct recording *recording)
{
	return event_of(recording)->definition;
}

static bool reopen(const struct recording *recording, struct recording *second)
{
	old_event_open(second, event_of(recording));
	return true;
}

static void close_reading(struct recording *recording)
{
	free(recording->old);
}

static const struct recording_ops old_ops = {
	.info = read_info,
	.source = look_up_source,
	.ring = look_up_ring,
	.read = read_ring,
	.is_enabled = is_enabled,
	.pauses = read_pauses,
	.cause = read_cause,
	.format = read_format,
	.maps = read_maps,
	.cgroup = cgroup_path,
	.ksym = find_ksym,
	.kernel_place = kernel_place,
	.definition = definition,
	.reopen = reopen,
	.close = close_reading,
};

void old_event_open(struct recording *recording, const struct old_event *event)
{
	struct old_reading *reading = xcalloc(1, sizeof(*reading) + event->info.nr_rings * sizeof(*reading->offsets));

	reading->event = event;
	*recording = (struct recording){
		.ops = &old_ops,
		.machine = &event->boot->machine,
		.fd = -1,
		.info = event->info,
		.old = reading,
		/* Nothing says how far that clock was from the time of day. */
		.is_undated = event->boot->is_undated || event->info.clockid == CLOCK_TAI,
	};
}
