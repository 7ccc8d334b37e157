// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the hardware errors that earlier boots saw and never logged.
 *
 * A dump's records have no positions, but its bookmark has those of the rings' ends, and the
 * cursor has those at which the logger stood. So the unlogged ones are counted from the end.
 */
#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "archive/bookmark.h"
#include "crash/folder.h"
#include "follow/retired.h"
#include "machine/host.h"
#include "module/snapshots.h"
#include "ras/copies.h"
#include "ras/earlier.h"
#include "saved/open.h"
#include "saved/saved.h"

struct backlog {
	u64 unlogged;		/* positions */
	u64 dropped;		/* unlogged records that never had one */
	u64 left;		/* positions from the reader to the ring's end */
	u64 missing;		/* losses that are yet to be told */
};

struct old_dump {
	struct place identity;
	bool is_mixed;
	bool is_logged;
	u32 nr_rings;
	struct backlog *rings;
};

/* The dumps of one boot that have hardware errors. */
struct old_dumps {
	struct patterns paths;
	struct old_dump *each;
};

static u64 less(u64 value, u64 taken)
{
	return value > taken ? value - taken : 0;
}

static u32 count_hardware(const struct saved_file *file)
{
	u32 count = 0;

	for (u32 i = 0; i < file->nr_kinds; i++)
		count += file->kinds[i].system &&
			 ras_is_hardware(file->kinds[i].system, file->kinds[i].format_name);
	return count;
}

static bool has_other_sources(const struct saved_file *file)
{
	for (u32 i = 0; i < file->nr_kinds; i++) {
		const struct file_kind *kind = &file->kinds[i];

		if (kind->attr.type == PERF_TYPE_SOFTWARE && kind->attr.config == PERF_COUNT_SW_DUMMY)
			continue;
		if (!kind->system || !ras_is_hardware(kind->system, kind->format_name))
			return true;
	}
	return false;
}

/* A vmcore has snapshots, whose errors are those of their event over again. */
static bool is_snapshot_in(const struct kept_boot *boot, const char *name)
{
	const char *infix = strstr(name, SNAPSHOT_INFIX);
	bool result = false;

	for (struct stat status; infix && !result; infix = strstr(infix + 1, SNAPSHOT_INFIX)) {
		char *event = xasprintf("%.*s", (int)(infix - name), name);
		char *path = kept_boot_dump(boot, BOOTS_FOLDER, event);

		result = snapshot_number(name, event) && !stat(path, &status);
		free(path);
		free(event);
	}
	return result;
}

static struct old_dump measure(struct cursor *cursor, const struct saved_file *file,
			       const struct bookmark *end)
{
	const struct persistent_info *info = &file->events->info;
	struct old_dump dump = {
		.identity = { .id = info->id, .created = info->created },
		.is_mixed = has_other_sources(file),
		.nr_rings = end->nr_rings,
		.rings = xcalloc(end->nr_rings, sizeof(*dump.rings)),
	};
	const struct place *place;

	memcpy(dump.identity.name, info->name, sizeof(info->name));
	strncpy(dump.identity.boot_id, file->boots->id, BOOT_ID_LENGTH);
	place = retired_find(cursor, &dump.identity);
	dump.is_logged = place && retired_is_finished(place);
	for (u32 i = 0; !dump.is_logged && i < end->nr_rings; i++) {
		const struct persistent_position at = place ? place_position(place, i) :
							      (struct persistent_position){};

		dump.rings[i].unlogged = less(end->rings[i].next, at.next);
		dump.rings[i].dropped = less(end->rings[i].dropped, at.dropped);
	}
	return dump;
}

/* An adopted event's positions are bytes, which a dump does not keep. */
static void consider(struct old_dumps *dumps, struct cursor *cursor, const struct kept_boot *boot,
		     const char *path)
{
	struct saved_file *file = saved_file_open(path);
	struct bookmark end = {};

	if (!file)
		return;
	if (file->nr_events == 1 && file->nr_boots == 1 && !strcmp(file->boots->id, boot->boot_id) &&
	    count_hardware(file) && file->events->info.origin != PERSISTENT_ORIGIN_PROCESS &&
	    !is_snapshot_in(boot, file->events->info.name) && bookmark_unpack(&end, file->bookmark)) {
		dumps->each = xreallocarray(dumps->each, dumps->paths.count + 1, sizeof(*dumps->each));
		dumps->each[dumps->paths.count] = measure(cursor, file, &end);
		patterns_add(&dumps->paths, path);
	}
	free(end.rings);
	file_free(file);
}

static struct old_dump *dump_of(const struct old_dumps *dumps, const struct item *item)
{
	for (size_t i = 0; i < dumps->paths.count; i++)
		if (!strcmp(dumps->each[i].identity.name, item->event->info.name))
			return &dumps->each[i];
	return NULL;
}

/* NULL for an item that is of no ring's history. */
static struct backlog *backlog_of(const struct old_dump *dump, const struct item *item)
{
	const u32 ring = item->ring - item->event->first_ring;

	return dump && ring < dump->nr_rings && (item->kind == ITEM_SAMPLE || item->kind == ITEM_GAP) ?
	       &dump->rings[ring] : NULL;
}

static bool is_damage(const struct item *item)
{
	return item->kind == ITEM_GAP && item->gap.flags & (GAP_BAD_MEMORY | GAP_UNFINISHED | GAP_DAMAGED);
}

/* Damage of an unknown size counts for none, so a record before it is sooner repeated than missed. */
static u64 positions_of(const struct item *item)
{
	if (item->kind == ITEM_SAMPLE)
		return 1;
	return is_damage(item) && item->gap.lost != PERSISTENT_UNKNOWN ? item->gap.lost : 0;
}

static void count_positions(const struct old_dumps *dumps)
{
	struct selection all = {};
	struct recording recording;
	const struct item *item;
	struct stream *stream;

	saved_open(&recording, &dumps->paths, &all, false);
	stream = stream_open(&recording);
	while ((item = stream_next(stream))) {
		struct backlog *backlog = backlog_of(dump_of(dumps, item), item);

		if (backlog)
			backlog->left += positions_of(item);
	}
	stream_close(stream);
	recording_close(&recording);

	for (const struct old_dump *dump = dumps->each; dump < dumps->each + dumps->paths.count; dump++)
		for (struct backlog *ring = dump->rings; ring < dump->rings + dump->nr_rings; ring++)
			ring->missing = less(ring->unlogged, ring->left) + ring->dropped;
}

/* Moves past @item. A gap is cut down to the records that the logger had neither seen nor missed. */
static bool is_news(struct backlog *backlog, struct item *item)
{
	const u64 before = backlog->left;

	backlog->left = less(before, positions_of(item));
	if (item->kind == ITEM_SAMPLE || is_damage(item))
		return positions_of(item) ? backlog->left < backlog->unlogged : before <= backlog->unlogged;
	if (item->gap.lost > backlog->missing)
		item->gap.lost = backlog->missing;
	backlog->missing -= item->gap.lost;
	return item->gap.lost;
}

static void give_news(const struct ras_earlier *earlier, const struct old_dumps *dumps, const char *boot_id)
{
	struct ras_event from = { .earlier_boot = boot_id };
	struct ras_copies copies = {};
	struct selection all = {};
	const struct item *next;
	struct stream *stream;

	saved_open(&from.recording, &dumps->paths, &all, false);
	stream = stream_open(&from.recording);
	renderer_init(&from.renderer, &from.recording, true, true);
	ras_event_update(&from);
	while ((next = stream_next(stream))) {
		struct old_dump *dump = dump_of(dumps, next);
		struct backlog *backlog = backlog_of(dump, next);
		struct item item = *next;
		bool is_copy;

		if (!backlog)
			continue;
		/* Those that were logged count too, for their copies in other events. */
		is_copy = ras_event_tracepoint(&from, &item) && ras_is_copy(&copies, item.event, &item);
		if (!is_news(backlog, &item) || is_copy || dump->is_logged)
			continue;
		from.name = dump->identity.name;
		from.is_mixed = dump->is_mixed;
		earlier->give(earlier->context, &from, &item);
	}
	stream_close(stream);
	ras_event_close(&from);
	ras_copies_free(&copies);
}

static bool read_boot(const struct ras_earlier *earlier, struct cursor *cursor, const struct kept_boot *boot)
{
	char *pattern = kept_boot_dump(boot, BOOTS_FOLDER, "*");
	struct old_dumps dumps = {};
	bool is_due = false;
	glob_t found = {};

	glob(pattern, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		consider(&dumps, cursor, boot, found.gl_pathv[i]);
	for (size_t i = 0; i < dumps.paths.count; i++)
		is_due |= !dumps.each[i].is_logged;
	if (is_due) {
		count_positions(&dumps);
		give_news(earlier, &dumps, boot->boot_id);
	}
	for (size_t i = 0; i < dumps.paths.count; i++) {
		if (!dumps.each[i].is_logged)
			retired_finish(cursor, &dumps.each[i].identity);
		free(dumps.each[i].rings);
	}
	free(dumps.each);
	patterns_free(&dumps.paths);
	globfree(&found);
	free(pattern);
	return is_due;
}

static bool is_kept(const char *boot_id, const void *context)
{
	const struct kept_boots *boots = context;

	for (u32 i = 0; i < boots->count; i++)
		if (!strcmp(boots->each[i].boot_id, boot_id))
			return true;
	return false;
}

bool ras_earlier_review(struct ras_earlier *earlier, struct cursor *cursor)
{
	struct stat folder = {};
	struct kept_boots boots;
	const char *running;
	bool has_changed;

	if (stat(BOOTS_FOLDER, &folder))
		folder = (struct stat){};
	if (earlier->has_looked && !memcmp(&folder.st_mtim, &earlier->folder_time, sizeof(folder.st_mtim)))
		return false;
	earlier->has_looked = true;
	/* Files' times move in ticks, so a later change may yet get the same one. */
	earlier->folder_time = time(NULL) == folder.st_mtim.tv_sec ? (struct timespec){} : folder.st_mtim;

	running = machine_boot_id(host_machine());
	has_changed = retire_other_boots(cursor, running);
	if (!kept_boots_list(&boots, BOOTS_FOLDER) && !is_denied(errno))
		note("cannot list " BOOTS_FOLDER ": %m; the errors of earlier boots are left out");
	for (u32 i = 0; i < boots.count; i++)
		if (strcmp(boots.each[i].boot_id, running))
			has_changed |= read_boot(earlier, cursor, &boots.each[i]);
	has_changed |= retired_trim(cursor, is_kept, &boots);
	free(boots.each);
	return has_changed;
}
