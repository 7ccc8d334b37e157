// SPDX-License-Identifier: GPL-2.0
/* Files as a recording, so that no reader can tell them from a live event. */
#include <stdint.h>
#include <stdlib.h>

#include "base/clock.h"
#include "perfdata/notes.h"
#include "recording/format.h"
#include "saved/replay.h"
#include "saved/saved.h"
#include "saved/search.h"

static const struct shelf_event *event_of(const struct recording *event)
{
	return &event->shelf->events[event->part_index];
}

static void read_info(const struct recording *recording, struct persistent_info *info)
{
	*info = recording->info;
}

static void look_up_source(const struct recording *recording, u32 index, struct source *source)
{
	const struct shelf_source *kept = &recording->shelf->sources[index];

	*source = kept->source;
	source->event = recording_event(recording, kept->event);
	source->name = kept->source.name && *kept->source.name ? xstrdup(kept->source.name) : NULL;
	if (source->ring >= 0)
		source->ring += source->event->first_ring;
	if (recording->info.clockid >= 0) {
		source->attr.use_clockid = 1;
		source->attr.clockid = recording->info.clockid;
	}
}

static bool look_up_ring(const struct recording *recording, u32 index, u32 flags,
			 struct persistent_ring_info *info)
{
	const struct recording *event = recording_ring_event(recording, index);
	const struct shelf_ring *ring =
		&event_of(event)->rings[recording->nr_parts ? index - event->first_ring : index];

	(void)flags;
	*info = ring->info;
	info->index = index;
	return ring->exists;
}

static struct item *next(const struct recording *recording, bool gaps_early)
{
	return replay_next(recording->shelf, gaps_early);
}

static bool is_enabled(const struct recording *recording)
{
	(void)recording;
	return false;
}

static bool locate(const struct recording *recording, u32 ring, u64 time, u64 count,
		   struct persistent_position *position)
{
	(void)recording;
	(void)ring;
	(void)time;
	(void)count;
	(void)position;
	return false;
}

static u32 read_pauses(const struct recording *event, struct persistent_pause *pauses)
{
	const struct buf *all = &event_of(event)->pauses;

	if (all->length)
		memcpy(pauses, all->data, all->length);
	return all->length / sizeof(*pauses);
}

static bool read_cause(const struct recording *event, struct cause *cause)
{
	*cause = event_of(event)->cause;
	return event_of(event)->has_cause;
}

static bool read_format(const struct recording *event, const struct source *source,
			struct trace_format *format)
{
	const struct shelf_source *kept = &event->shelf->sources[source->index];
	static bool has_told;

	if (kept->format) {
		format->system = xstrdup(kept->system);
		format->name = xstrdup(kept->format_name);
		format->text = xstrdup(kept->format);
		format->is_from_file = true;
	} else if (!has_told) {
		note("the file has no format of %s, so fields are not decoded", source->name);
		has_told = true;
	}
	return kept->format;
}

static const struct ksym *find_ksym(const struct sample *sample, u64 address)
{
	return boot_ksym((struct boot *)sample->source->machine, address, sample->time);
}

static void note_names(const struct recording *recording, bool only_files)
{
	const struct shelf *shelf = recording->shelf;
	const struct counts *notes = &shelf->notes[only_files];

	for (size_t i = 0; i < notes->length; i++) {
		const struct volume *volume = (const void *)(uintptr_t)notes->all[i]->value;

		if (shelf->nr_volumes > 1)
			note("%s: %s", basename(volume->path), notes->all[i]->name);
		else
			note("%s", notes->all[i]->name);
	}
	for (size_t i = 0; i < shelf->nr_volumes; i++) {
		struct saved_file *file = shelf->volumes[i].file;

		if (file && file->ops->note_names)
			file->ops->note_names(file, only_files);
	}
}

static void close_shelf(struct recording *recording)
{
	replay_close(recording->shelf);
	shelf_free(recording->shelf);
	free(recording->shelf);
	free(recording->parts);
}

static const struct recording_ops saved_ops = {
	.info = read_info,
	.source = look_up_source,
	.ring = look_up_ring,
	.next = next,
	.is_enabled = is_enabled,
	.close = close_shelf,
	.locate = locate,
	.pauses = read_pauses,
	.cause = read_cause,
	.format = read_format,
	.ksym = find_ksym,
	.note_names = note_names,
};

static struct recording make_event(struct shelf *shelf, u32 index)
{
	const struct shelf_event *kept = &shelf->events[index];
	struct recording event = {
		.ops = &saved_ops,
		.machine = (struct machine *)&kept->boot->machine,
		.fd = -1,
		.info = kept->info,
		.shelf = shelf,
		.is_undated = shelf->is_undated,
		.part_index = index,
		.first_ring = kept->first_ring,
	};

	event.info.clockid = shelf->clocks.clockid;
	event.info.now = shelf->clocks.now;
	event.info.now_real = shelf->clocks.now_real;
	event.info.now_boot = shelf->clocks.now_boot;
	event.info.suspended = shelf->clocks.suspended;
	return event;
}

static void make_parts(struct recording *whole)
{
	struct shelf *shelf = whole->shelf;
	struct buf name = {};

	whole->nr_parts = shelf->nr_events;
	whole->parts = xcalloc(shelf->nr_events, sizeof(*whole->parts));
	whole->info.nr_rings = 0;
	for (u32 i = 0; i < shelf->nr_events; i++) {
		whole->parts[i] = make_event(shelf, i);
		whole->info.nr_rings += whole->parts[i].info.nr_rings;
		buf_printf(&name, "%s%s", i ? "+" : "", whole->parts[i].info.name);
	}
	whole->name = counts_get(&shelf->texts, 0, 0, buf_string(&name))->name;
	buf_free(&name);
}

static void anchor(struct moment *moment)
{
	if (moment->base == MOMENT_AGO)
		*moment = (struct moment){ MOMENT_WALL, (s64)clock_now(CLOCK_REALTIME) - moment->time };
}

void saved_open(struct recording *recording, const struct patterns *paths,
		struct selection *selection, bool with_sideband)
{
	struct shelf *shelf = xcalloc(1, sizeof(*shelf));
	struct found_files found;

	anchor(&selection->since);
	anchor(&selection->until);
	found = search_files(paths, selection);
	shelf_fill(shelf, (char **)found.paths.data, found.paths.length / sizeof(char *));
	buf_free(&found.paths);
	if (shelf->is_undated &&
	    (selection->since.base == MOMENT_WALL || selection->until.base == MOMENT_WALL))
		die("%s has no time of day; select with --last, or by the seconds that 'show' prints",
		    shelf->volumes->path);

	*recording = make_event(shelf, 0);
	if (shelf->nr_events > 1)
		make_parts(recording);
	recording->info.nr_sources = shelf->nr_sources;
	recording->unread_from = found.unread_from;
	recording->unread_to = found.unread_to;
	replay_open(shelf, recording, with_sideband);
}

struct saved_event saved_describe(const struct recording *event)
{
	const struct shelf_event *kept = event_of(event);

	return (struct saved_event){
		.facts = &kept->boot->facts,
		.saved = event->is_undated || !kept->is_ours ? 0 : kept->saved,
		.nr_files = kept->nr_files,
		.nr_restarts = kept->nr_restarts,
		.is_partial = kept->is_partial,
		.status = unpack_of(kept->status.data, kept->status.length),
	};
}

u32 saved_narrowed(const struct source *source)
{
	return source->event->shelf->sources[source->index].narrowed |
	       (event_of(source->event)->is_tangled ? NARROWED_FILTER : 0);
}
