// SPDX-License-Identifier: GPL-2.0
/* Reads what perfdata/preface.c and perfdata/ledger.c wrote. docs/api/dumps.md has the format. */
#include <stdlib.h>
#include <zstd.h>

#include "machine/cpulist.h"
#include "perfdata/notes.h"
#include "saved/preface.h"

#define MAX_FACT_LENGTH 256

/* Adds the payloads of the notes of @kind that start at *@at, and moves that past them. */
static void gather(struct container *file, u64 *at, enum note_kind kind, struct buf *out)
{
	struct note note;

	while (*at < file->end && container_copy(file, *at, &note, sizeof(note)) &&
	       note_of(&note.header) && note.kind == kind && out->length <= MAX_BLOB_SIZE) {
		const u8 *payload = container_bytes(file, *at + sizeof(note), note_length(&note));

		if (!payload)
			return;
		buf_add(out, payload, note_length(&note));
		*at += note.header.size;
	}
}

static bool read_blob(struct container *file, u64 *at, enum note_kind kind, struct buf *out)
{
	struct buf packed = {};
	bool is_whole;
	u64 size;

	gather(file, at, kind, &packed);
	size = ZSTD_getFrameContentSize(packed.data, packed.length);
	is_whole = packed.length && size <= MAX_BLOB_SIZE &&
		   ZSTD_decompress(buf_extend(out, size), size, packed.data, packed.length) == size;
	buf_free(&packed);
	return is_whole;
}

/* In a pipe's form, the records of perf's header come first. */
static u64 find_head(struct container *file)
{
	struct perf_event_header record;
	u64 at = file->start;
	u32 more;

	while (file->is_pipe && container_copy(file, at, &record, sizeof(record)) &&
	       record.type >= RECORD_HEADER_ATTR && record.type != RECORD_NOTE &&
	       record.size >= sizeof(record)) {
		if (record.type == RECORD_HEADER_TRACING_DATA &&
		    container_copy(file, at + sizeof(record), &more, sizeof(more)))
			at += more;
		at += record.size;
	}
	return at;
}

static u64 unpack_time(struct unpack *in)
{
	return unpack_at_most(in, MAX_TIME);
}

/* -1, or a number below @limit. */
static int unpack_index(struct unpack *in, u32 limit)
{
	const s64 index = unpack_signed(in);

	in->is_bad |= index < -1 || index >= limit;
	return in->is_bad ? -1 : index;
}

static const char *unpack_short(struct unpack *in, size_t max_length)
{
	const char *text = unpack_text_or_null(in);

	in->is_bad |= text && strlen(text) > max_length;
	return text;
}

static void unpack_clocks(struct saved_file *file, struct unpack *in)
{
	file->clocks.clockid = unpack_index(in, 64);
	file->clocks.now = unpack_time(in);
	file->clocks.now_real = unpack_time(in);
	file->clocks.now_boot = unpack_time(in);
	file->clocks.suspended = unpack_time(in);
	file->is_undated = unpack_number(in);
}

static void unpack_boot(struct saved_file *file, u32 index, struct unpack *in)
{
	struct file_boot *boot = &file->boots[index];
	struct machine_facts *facts = &boot->facts;

	facts->hostname = unpack_short(in, MAX_FACT_LENGTH) ?: "";
	facts->release = unpack_short(in, MAX_FACT_LENGTH) ?: "";
	facts->arch = unpack_short(in, MAX_FACT_LENGTH) ?: "";
	facts->cpu_description = unpack_short(in, MAX_FACT_LENGTH);
	facts->cpu_id = unpack_short(in, MAX_FACT_LENGTH);
	facts->nr_cpus = unpack_at_most(in, CPULIST_MAX);
	facts->nr_online_cpus = unpack_at_most(in, CPULIST_MAX);
	facts->page_size = unpack_at_most(in, 1 << 30);
	boot->id = unpack_plain(in, BOOT_ID_LENGTH);
	boot->slept = unpack_time(in);
	boot->strings = unpack_text_or_null(in);
}

static void unpack_rings(struct saved_file *file, u32 event, struct unpack *in)
{
	const u32 first = file->nr_rings, count = unpack_count(in, MAX_RINGS - first);

	file->events[event].first_ring = first;
	file->events[event].info.nr_rings = count;
	file->rings = xextend(file->rings, &file->nr_rings, first + count, sizeof(*file->rings));
	for (u32 i = first; i < file->nr_rings; i++) {
		file->rings[i].event = event;
		file->rings[i].exists = unpack_number(in);
		file->rings[i].cpu = unpack_index(in, CPULIST_MAX);
		file->rings[i].format = unpack_at_most(in, PERSISTENT_FORMAT_SIDEBAND);
	}
	in->is_bad |= !count;
}

static void unpack_event(struct saved_file *file, u32 index, struct unpack *in)
{
	struct file_event *event = &file->events[index];
	const char *trigger;

	strcpy(event->info.name, unpack_plain(in, sizeof(event->info.name) - 1));
	event->info.id = unpack_at_most(in, ~0U);
	event->info.origin = unpack_at_most(in, PERSISTENT_ORIGIN_PROCESS);
	event->info.mode = unpack_at_most(in, PERSISTENT_MODE_KEEP);
	event->info.created = unpack_time(in);
	unpack_rings(file, index, in);

	trigger = unpack_short(in, sizeof(event->cause.source) - 1);
	event->has_cause = trigger && !in->is_bad;
	if (event->has_cause)
		strcpy(event->cause.source, trigger);
	event->cause.time = unpack_time(in);
	event->cause.cpu = unpack_index(in, CPULIST_MAX);

	for (u32 left = unpack_count(in, PERSISTENT_PAUSES_MAX); left--;) {
		struct persistent_pause pause = { .from = unpack_time(in) };

		pause.to = unpack_time(in);
		pause.flags = unpack_at_most(in, ~0U);
		if (pause.from <= pause.to)
			buf_add(&event->pauses, &pause, sizeof(pause));
	}
}

static void unpack_kind(struct saved_file *file, u32 index, struct unpack *in)
{
	struct file_kind *kind = &file->kinds[index];
	const struct file_event *event;
	struct unpack attr;
	u32 count;

	kind->event = unpack_at_most(in, file->nr_events - 1);
	kind->boot = unpack_at_most(in, file->nr_boots - 1);
	kind->name = unpack_short(in, MAX_NAME_LENGTH) ?: "";
	attr = unpack_bytes(in);
	if (unpack_left(&attr))
		memcpy(&kind->attr, attr.at,
		       unpack_left(&attr) < sizeof(kind->attr) ? unpack_left(&attr) : sizeof(kind->attr));
	kind->state = unpack_at_most(in, ~0U);
	kind->changed = unpack_time(in);
	kind->narrowed = unpack_at_most(in, ~0U);
	kind->system = unpack_short(in, PERSISTENT_SOURCE_NAME_SIZE);
	kind->format_name = unpack_short(in, PERSISTENT_SOURCE_NAME_SIZE);
	kind->format = unpack_short(in, MAX_FORMAT_SIZE);
	if (!kind->system || !kind->format_name)
		kind->format = NULL;

	event = &file->events[kind->event];
	count = unpack_count(in, MAX_SOURCES);
	in->is_bad |= !count;
	while (count-- && !in->is_bad) {
		const u64 id = unpack_number(in);
		const int cpu = unpack_index(in, CPULIST_MAX), ring = unpack_index(in, file->nr_rings);

		in->is_bad |= (ring >= 0 && ring - event->first_ring >= event->info.nr_rings) ||
			      !file_add_source(file, kind, id, cpu, ring);
	}
}

static bool unpack_each(struct saved_file *file, struct unpack *in, u32 count,
			void (*unpack_one)(struct saved_file *file, u32 index, struct unpack *in))
{
	for (u32 i = 0; i < count && !in->is_bad; i++) {
		struct unpack group = unpack_bytes(in);

		unpack_one(file, i, &group);
		in->is_bad |= group.is_bad;
	}
	return count && !in->is_bad;
}

static bool unpack_head(struct saved_file *file, struct unpack *in)
{
	file->is_whole = unpack_number(in);
	unpack_clocks(file, in);
	file->nr_boots = unpack_count(in, MAX_BOOTS);
	file->boots = xcalloc(file->nr_boots, sizeof(*file->boots));
	if (!unpack_each(file, in, file->nr_boots, unpack_boot))
		return false;
	file->nr_events = unpack_count(in, MAX_EVENTS);
	file->events = xcalloc(file->nr_events, sizeof(*file->events));
	if (!unpack_each(file, in, file->nr_events, unpack_event))
		return false;
	file->nr_kinds = unpack_count(in, MAX_SOURCES);
	file->kinds = xcalloc(file->nr_kinds, sizeof(*file->kinds));
	return unpack_each(file, in, file->nr_kinds, unpack_kind);
}

static bool unpack_tail(struct saved_file *file, struct unpack *in)
{
	for (u32 i = 0; i < file->nr_rings; i++) {
		struct ring_account *account = &file->rings[i].account;

		account->records = unpack_number(in);
		account->lost = unpack_number(in);
		account->throttled = unpack_number(in);
		account->first_time = unpack_time(in);
		account->last_time = unpack_time(in);
		account->has_span = unpack_number(in);
		account->from = unpack_number(in);
		account->to = unpack_number(in);
	}
	for (u32 i = 0; i < file->nr_events; i++)
		file->events[i].status = unpack_bytes(in);
	file->ksyms = unpack_bytes(in);
	file->file_notes = unpack_bytes(in);
	file->all_notes = unpack_bytes(in);
	file->bookmark = unpack_bytes(in);
	return !in->is_bad;
}

static void read_tail(struct saved_file *file)
{
	struct container *container = &file->container;
	const u64 room = container->end - file->blocks_start;
	struct end_note end;
	struct unpack in;
	u64 start, at;

	if (room < sizeof(end) ||
	    !container_copy(container, container->end - sizeof(end), &end, sizeof(end)) ||
	    !note_of(&end.note.header) || end.note.kind != NOTE_END ||
	    end.tail_length > room - sizeof(end))
		return;
	start = container->end - sizeof(end) - end.tail_length;
	at = start;
	if (!read_blob(container, &at, NOTE_TAIL, &file->tail))
		return;
	in = unpack_of(file->tail.data, file->tail.length);
	if (unpack_tail(file, &in))
		file->blocks_end = start;
}

enum preface_answer preface_read(struct saved_file *file)
{
	struct container *container = &file->container;
	u64 at = find_head(container), version;
	struct unpack in;
	struct note first;

	if (!container_copy(container, at, &first, sizeof(first)) || !note_of(&first.header))
		return PREFACE_NONE;
	if (!read_blob(container, &at, NOTE_HEAD, &file->head)) {
		saved_complain(container->path, "is cut short or damaged, and has lost the names that it had");
		buf_free(&file->head);
		return PREFACE_NONE;
	}
	in = unpack_of(file->head.data, file->head.length);
	version = unpack_number(&in);
	if (version > DUMP_VERSION) {
		saved_complain(container->path,
			       "is a dump of version %llu, and this persist-ctl knows only %d; upgrade",
			       version, DUMP_VERSION);
		return PREFACE_REFUSED;
	}
	if (at > container->end || !unpack_head(file, &in)) {
		saved_complain(container->path,
			       "is damaged: the description of its events makes no sense, or is past a limit");
		return PREFACE_REFUSED;
	}
	file->is_ours = true;
	file->blocks_start = at;
	file_index_sources(file);
	read_tail(file);
	return PREFACE_READ;
}
