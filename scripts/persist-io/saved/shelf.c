// SPDX-License-Identifier: GPL-2.0
/* Gathers the events and sources of many files. Its memory grows with those, not with the files. */
#include <stdint.h>
#include <stdlib.h>
#include <zlib.h>

#include "saved/clocks.h"
#include "saved/shelf.h"

/* An archive may have thousands, much alike. */
#define MAX_NOTES 12

enum key_group { KEY_OF_BOOT, KEY_OF_EVENT, KEY_OF_SOURCE, KEY_OF_PAUSE, KEY_OF_ID };

u64 progress_pass(struct progress *progress, const struct saved_file *file,
		  const struct file_ring *ring, u64 identity)
{
	const u64 before = progress->identity == identity ? progress->reached : 0;

	*progress = (struct progress){ identity, file->was_scanned ? 0 : before };
	if (file->is_whole && ring->account.has_span && ring->account.to > before)
		progress->reached = ring->account.to;
	return before;
}

static const char *keep(struct shelf *shelf, const char *text)
{
	return text ? counts_get(&shelf->texts, 0, 0, text)->name : NULL;
}

/* Frees @key. Returns the index, which is @next for a new one; or ~0 if that may not be. */
static u32 index_of(struct shelf *shelf, enum key_group group, char *key, u32 next)
{
	struct count *entry = counts_get(&shelf->keys, group, 0, key);

	free(key);
	if (!entry->value && !shelf->replay)
		entry->value = next + 1;
	return entry->value - 1;
}

static u32 place_boot(struct shelf *shelf, const struct saved_file *file, u32 own)
{
	const struct file_boot *told = &file->boots[own];
	const u32 index = index_of(shelf, KEY_OF_BOOT, *told->id ?
				   xasprintf("%s %s", told->id, told->facts.hostname) :
				   xasprintf("%u %s", own, file->container.path), shelf->nr_boots);

	if (index == shelf->nr_boots) {
		shelf->boots = xextend(shelf->boots, &shelf->nr_boots, index + 1, sizeof(*shelf->boots));
		shelf->boots[index] = boot_new(told, &shelf->texts);
	}
	return index;
}

static u64 identity_of(const struct saved_file *file, const struct file_event *event)
{
	const char *boot = file->boots->id;

	if (!file->is_ours)
		return 0;
	return ((u64)crc32(event->info.id, (const u8 *)boot, strlen(boot)) << 32 ^ event->info.created) | 1;
}

static u32 place_event(struct shelf *shelf, const struct saved_file *file, u32 own)
{
	const struct persistent_info *info = &file->events[own].info;
	const u32 index = index_of(shelf, KEY_OF_EVENT,
				   xasprintf("%d %d %s %s", info->origin == PERSISTENT_ORIGIN_PROCESS,
					     file->is_ours, info->name, file->boots->facts.hostname),
				   shelf->nr_events);

	if (index == MAX_EVENTS)
		die("the files hold more than %d events; read fewer at a time", MAX_EVENTS);
	if (index == shelf->nr_events)
		shelf->events = xextend(shelf->events, &shelf->nr_events, index + 1,
					sizeof(*shelf->events));
	return index;
}

/* A source keeps its id if it can, since a sample may hold ids in places that we do not know. */
static u64 choose_id(struct shelf *shelf, u64 id)
{
	for (u64 attempt = id;; attempt = (1ULL << 56) + shelf->keys.length)
		if (!counts_get(&shelf->keys, KEY_OF_ID + (attempt >> 32 & 0x7fffffff), attempt, "")->value++)
			return attempt;
}

static void add_source(struct shelf *shelf, const struct saved_file *file,
		       const struct file_source *own, u32 event, u32 boot)
{
	const struct file_kind *kind = own->kind;
	const u32 index = shelf->nr_sources;
	struct shelf_source *added;

	if (index == MAX_SOURCES)
		die("the files hold more than %d sources; read fewer at a time", MAX_SOURCES);
	if (!(index & (index - 1)))
		shelf->sources = xreallocarray(shelf->sources, 2 * index, sizeof(*shelf->sources));
	added = &shelf->sources[shelf->nr_sources++];
	*added = (struct shelf_source){
		.source = own->source,
		.event = event,
		.system = keep(shelf, kind->system),
		.format_name = keep(shelf, kind->format_name),
		.format = keep(shelf, kind->format),
	};
	added->source.index = index;
	added->source.id = choose_id(shelf, own->source.id);
	added->source.machine = &shelf->boots[boot]->machine;
	added->source.name = (char *)keep(shelf, kind->name);
	if (own->source.ring >= 0)
		added->source.ring -= file->events[kind->event].first_ring;
}

static u32 checksum_of(const struct file_kind *kind)
{
	const char *format = kind->format ?: "", *name = kind->name ?: "";
	u32 sum = crc32(0, (const u8 *)&kind->attr, sizeof(kind->attr));

	sum = crc32(sum, (const u8 *)name, strlen(name));
	return crc32(sum, (const u8 *)format, strlen(format));
}

static bool place_sources(struct shelf *shelf, const struct saved_file *file,
			  const struct placement *placement)
{
	const struct file_kind *kind = NULL;
	u32 boot = 0, sum = 0;

	for (u32 i = 0; i < file->nr_sources; i++) {
		const struct file_source *own = &file->sources[i];
		const u32 event = placement->events[own->kind->event];
		u32 index;

		if (own->kind != kind) {
			kind = own->kind;
			boot = place_boot(shelf, file, kind->boot);
			sum = checksum_of(kind);
		}
		/* The layout is spelled out, so that no clash of sums can make a record be misread. */
		index = index_of(shelf, KEY_OF_SOURCE,
				 xasprintf("%x %x %llx %x %llx %llx", event, boot, own->source.id, sum,
					   kind->attr.sample_type, kind->attr.read_format),
				 shelf->nr_sources);
		if (index == ~0U)
			return false;
		if (index == shelf->nr_sources)
			add_source(shelf, file, own, event, boot);
		placement->sources[i] = index;
	}
	return true;
}

bool shelf_place(struct shelf *shelf, const struct saved_file *file, struct placement *placement)
{
	bool fits = true;

	*placement = (struct placement){
		.events = xcalloc(file->nr_events, sizeof(u32)),
		.sources = xcalloc(file->nr_sources, sizeof(u32)),
		.identities = xcalloc(file->nr_events, sizeof(u64)),
	};
	for (u32 i = 0; i < file->nr_events; i++) {
		const u32 index = place_event(shelf, file, i);

		placement->events[i] = index;
		placement->identities[i] = identity_of(file, &file->events[i]);
		fits &= !shelf->replay ||
			(index != ~0U && file->events[i].info.nr_rings <= shelf->events[index].info.nr_rings);
	}
	if (fits && place_sources(shelf, file, placement))
		return true;
	saved_complain(file->container.path, "has changed while it was being read, and is left out");
	placement_free(placement);
	return false;
}

void placement_free(struct placement *placement)
{
	free(placement->events);
	free(placement->sources);
	free(placement->identities);
}

/* Each file tells the same old pauses again. */
static bool is_news(struct shelf *shelf, u64 identity, const struct persistent_pause *pause)
{
	char *key = xasprintf("%llx %llx", identity, pause->to);
	const bool is_new = !counts_get(&shelf->keys, KEY_OF_PAUSE, 0, key)->value++;

	free(key);
	return is_new;
}

/* As in the module, the oldest are joined. */
static void add_pause(struct buf *all, struct persistent_pause pause)
{
	struct persistent_pause *each = (void *)all->data;
	const size_t count = all->length / sizeof(pause);

	if (count && pause.from < each[count - 1].to)
		return;
	if (count == PERSISTENT_PAUSES_MAX) {
		each[1].from = each[0].from;
		each[1].flags |= each[0].flags | PERSISTENT_PAUSE_SEVERAL;
		all->length -= sizeof(pause);
		memmove(each, each + 1, all->length);
	}
	buf_add(all, &pause, sizeof(pause));
}

/* Two dumps of one event may overlap, and a file of an archive may be missing. */
static void add_account(struct shelf_ring *ring, const struct saved_file *file,
			const struct file_ring *own, u64 identity, s64 shift)
{
	const u64 before = progress_pass(&ring->progress, file, own, identity);
	struct persistent_ring_info *info = &ring->info;
	struct ring_account account = own->account;

	if (before && file->is_whole && account.has_span && account.lost != PERSISTENT_UNKNOWN) {
		const u64 news = account.to > before ? account.to - before : 0;

		account.records = account.records < news ? account.records : news;
		account.lost = news - account.records;
	}
	if (own->exists || !ring->exists) {
		info->cpu = own->cpu;
		info->format = own->format;
	}
	ring->exists |= own->exists;
	info->records += account.records;
	info->lost = add_lost(info->lost, account.lost);
	if (account.throttled > info->throttled)
		info->throttled = account.throttled;
	if (!account.last_time)
		return;
	if (!info->last_time || account.first_time + shift < info->first_time)
		info->first_time = account.first_time + shift;
	if (account.last_time + shift > info->last_time)
		info->last_time = account.last_time + shift;
}

static void add_event(struct shelf *shelf, const struct volume *volume, const struct saved_file *file,
		      u32 index, const struct placement *placement)
{
	struct shelf_event *event = &shelf->events[placement->events[index]];
	const struct file_event *own = &file->events[index];
	const struct persistent_pause *pause = (const void *)own->pauses.data;
	const u64 identity = placement->identities[index];
	u32 nr_rings = event->info.nr_rings;

	event->rings = xextend(event->rings, &nr_rings, own->info.nr_rings, sizeof(*event->rings));
	for (u32 i = 0; i < own->info.nr_rings; i++)
		add_account(&event->rings[i], file, &file->rings[own->first_ring + i], identity,
			    volume->shift);
	for (size_t left = own->pauses.length / sizeof(*pause); left--; pause++)
		if (is_news(shelf, identity, pause))
			add_pause(&event->pauses, (struct persistent_pause){
				pause->from + volume->shift, pause->to + volume->shift, pause->flags, 0
			});

	if (event->nr_files++ && event->identity != identity) {
		event->nr_restarts++;
		event->is_tangled |= volume->first_time < event->last_time;
	}
	event->identity = identity;
	if (volume->last_time > event->last_time)
		event->last_time = volume->last_time;
	event->is_ours = file->is_ours;
	event->is_partial |= file->is_ours && !file->is_whole;
	if (file->clocks.now + volume->shift >= event->saved_at) {
		const u32 boot = place_boot(shelf, file, 0);

		event->saved_at = file->clocks.now + volume->shift;
		event->saved = file->clocks.now_real;
		event->info = own->info;
		event->boot = shelf->boots[boot];
		event->has_cause = own->has_cause;
		event->cause = own->cause;
		event->cause.time += volume->shift;
		event->status.length = 0;
		if (unpack_left(&own->status))
			buf_add(&event->status, own->status.at, unpack_left(&own->status));
	}
	event->info.nr_rings = nr_rings;
}

static void add_ksyms(struct shelf *shelf, const struct volume *volume, const struct saved_file *file,
		      const struct placement *placement)
{
	for (struct unpack in = file->ksyms; unpack_left(&in);) {
		const struct file_source *own = file_find_source(file, unpack_number(&in));
		const u64 time = unpack_at_most(&in, MAX_TIME), address = unpack_number(&in);
		struct ksym symbol = { .address = address - unpack_number(&in) };

		symbol.name = (char *)keep(shelf, unpack_text_or_null(&in));
		symbol.module = (char *)keep(shelf, unpack_text_or_null(&in));
		if (own && !in.is_bad)
			boot_add_ksym((struct boot *)shelf->sources[placement->sources[own->source.index]].source.machine,
				      address, &symbol, time ? time + volume->shift : 0, volume->last_time);
	}
}

static void add_notes(struct counts *notes, struct unpack lines, const struct volume *volume)
{
	char *text = xasprintf("%.*s", (int)unpack_left(&lines), lines.at ? (const char *)lines.at : "");
	char *rest = text;
	const char *line;

	while ((line = next_line(&rest)) && notes->length < MAX_NOTES)
		counts_get(notes, 0, 0, line)->value = (uintptr_t)volume;
	free(text);
}

static void add_volume(struct shelf *shelf, struct volume *volume)
{
	struct saved_file *file = volume_get(volume);
	struct placement placement;

	if (!file) {
		volume->is_left_out = true;
		return;
	}
	shelf_place(shelf, file, &placement);
	for (u32 i = 0; i < file->nr_boots; i++) {
		const u32 index = place_boot(shelf, file, i);

		boot_update(shelf->boots[index], &file->boots[i]);
		if (file->ops->ksym)
			shelf->boots[index]->file = file;
	}
	for (u32 i = 0; i < file->nr_events; i++)
		add_event(shelf, volume, file, i, &placement);
	for (u32 i = 0; i < file->nr_sources; i++) {
		struct shelf_source *source = &shelf->sources[placement.sources[i]];
		const struct file_kind *kind = file->sources[i].kind;

		source->narrowed |= kind->narrowed;
		source->source.state = kind->state;
		source->source.changed = kind->changed ? kind->changed + volume->shift : 0;
	}
	add_ksyms(shelf, volume, file, &placement);
	add_notes(&shelf->notes[false], file->all_notes, volume);
	add_notes(&shelf->notes[true], file->file_notes, volume);
	placement_free(&placement);
	volume_put(volume, file);
}

void shelf_fill(struct shelf *shelf, char **paths, size_t count)
{
	u32 nr_rings = 0;

	clocks_line_up(shelf, paths, count);
	for (size_t i = 0; i < shelf->nr_volumes; i++)
		add_volume(shelf, &shelf->volumes[i]);
	if (!shelf->nr_events)
		exit(EXIT_FAILURE);
	for (u32 i = 0; i < shelf->nr_events; i++) {
		shelf->events[i].first_ring = nr_rings;
		nr_rings += shelf->events[i].info.nr_rings;
		if (nr_rings > MAX_RINGS)
			die("the files hold more than %d rings; read fewer at a time", MAX_RINGS);
	}
}

void shelf_free(struct shelf *shelf)
{
	for (size_t i = 0; i < shelf->nr_volumes; i++) {
		if (shelf->volumes[i].file)
			file_free(shelf->volumes[i].file);
		free(shelf->volumes[i].path);
	}
	for (u32 i = 0; i < shelf->nr_boots; i++)
		boot_free(shelf->boots[i]);
	for (u32 i = 0; i < shelf->nr_events; i++) {
		free(shelf->events[i].rings);
		buf_free(&shelf->events[i].pauses);
		buf_free(&shelf->events[i].status);
	}
	free(shelf->volumes);
	free(shelf->boots);
	free(shelf->events);
	free(shelf->sources);
	counts_free(&shelf->notes[false]);
	counts_free(&shelf->notes[true]);
	counts_free(&shelf->keys);
	counts_free(&shelf->texts);
}
