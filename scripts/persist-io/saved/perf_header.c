// SPDX-License-Identifier: GPL-2.0
/* The attributes and features of a perf.data file, as perf.data-file-format.txt in Linux has them. */
#include <stdint.h>
#include <stdlib.h>

#include "machine/cpulist.h"
#include "saved/perf_header.h"

#define MAX_FEATURE_SIZE (256 << 20)
#define MAX_TEXT_LENGTH 4096
#define MAX_COMMAND_SIZE (1024 * 1024)

/* In the misc of a build id's record. */
#define HAS_BUILD_ID_SIZE (1 << 15)

struct stated_attr {
	struct perf_event_attr attr;
	struct buf ids;
};

/* Groups in @formats, whose values are texts: two by tracepoint, and one by attribute. */
enum { FORMAT_SYSTEM, FORMAT_TEXT, FORMAT_NAME };

static const u8 *take(struct unpack *in, u64 length)
{
	static const u64 zero;

	if (length > unpack_left(in)) {
		*in = (struct unpack){ in->end, in->end, true };
		return (const u8 *)&zero;
	}
	in->at += length;
	return in->at - length;
}

static u32 take_u32(struct unpack *in)
{
	return load_u32(take(in, sizeof(u32)));
}

static u64 take_u64(struct unpack *in)
{
	return load_u64(take(in, sizeof(u64)));
}

static const char *keep(struct perf_header *header, const void *text, size_t room)
{
	char *copy = xasprintf("%.*s", (int)strnlen(text, room), (const char *)text);
	const char *kept = counts_get(&header->strings, 0, 0, copy)->name;

	free(copy);
	return kept;
}

/* A text of more than @limit bytes is cut there. */
static const char *take_text(struct perf_header *header, struct unpack *in, u64 size, u64 limit)
{
	const u8 *text = take(in, size);

	return keep(header, text, in->is_bad ? 0 : size < limit ? size : limit);
}

static const char *take_sized(struct perf_header *header, struct unpack *in)
{
	return take_text(header, in, take_u32(in), MAX_TEXT_LENGTH);
}

static const char *take_ended(struct perf_header *header, struct unpack *in)
{
	return take_text(header, in, strnlen((const char *)in->at, unpack_left(in)) + 1,
			 PERSISTENT_SOURCE_NAME_SIZE);
}

static struct stated_attr *add_attr(struct perf_header *header, const u8 *bytes, size_t size)
{
	struct stated_attr *stated = (void *)buf_extend(&header->attrs, sizeof(*stated));

	*stated = (struct stated_attr){};
	memcpy(&stated->attr, bytes, size < sizeof(stated->attr) ? size : sizeof(stated->attr));
	return stated;
}

static void read_attrs(struct perf_header *header, struct container *file)
{
	const struct section *attrs = &file->header.attrs;
	const u64 size = file->header.attr_size;
	u64 nr_ids = 0;

	if (size < PERF_ATTR_SIZE_VER0 + sizeof(struct section) || size > 4096 ||
	    attrs->size / size > MAX_SOURCES)
		return;
	for (u64 i = 0; i < attrs->size / size; i++) {
		const u8 *bytes = container_bytes(file, attrs->offset + i * size, size);
		struct stated_attr *stated;
		struct section ids;

		if (!bytes)
			return;
		stated = add_attr(header, bytes, size - sizeof(ids));
		memcpy(&ids, bytes + size - sizeof(ids), sizeof(ids));
		nr_ids += ids.size / sizeof(u64);
		bytes = nr_ids <= MAX_SOURCES && ids.size <= MAX_FEATURE_SIZE ?
			container_bytes(file, ids.offset, ids.size) : NULL;
		if (bytes)
			buf_add(&stated->ids, bytes, ids.size);
	}
}

static void free_attrs(struct perf_header *header)
{
	struct stated_attr *stated = (void *)header->attrs.data;

	for (size_t i = 0; i < header->attrs.length / sizeof(*stated); i++)
		buf_free(&stated[i].ids);
	buf_free(&header->attrs);
}

bool perf_header_settle(struct perf_header *header, struct saved_file *file)
{
	const struct stated_attr *stated = (const void *)header->attrs.data;
	const size_t count = header->attrs.length / sizeof(*stated);

	if (file->nr_kinds || !count)
		return file->nr_sources;
	file->nr_kinds = count;
	file->kinds = xcalloc(count, sizeof(*file->kinds));
	for (size_t i = 0; i < count; i++) {
		const struct buf *ids = &stated[i].ids;

		file->kinds[i].attr = stated[i].attr;
		if (ids->length < sizeof(u64))
			file_add_source(file, &file->kinds[i], i + 1, -1, 0);
		for (size_t at = 0; at + sizeof(u64) <= ids->length; at += sizeof(u64))
			file_add_source(file, &file->kinds[i], load_u64(ids->data + at), -1, 0);
	}
	free_attrs(header);
	file_index_sources(file);
	return true;
}

static void take_event_desc(struct perf_header *header, struct saved_file *file, struct unpack *in)
{
	const u32 count = take_u32(in), attr_size = take_u32(in);

	for (u32 i = 0; count == file->nr_kinds && i < count; i++) {
		const char *name;
		u64 nr_ids;

		take(in, attr_size);
		nr_ids = take_u32(in);
		name = take_sized(header, in);
		take(in, nr_ids * sizeof(u64));
		if (!in->is_bad && *name)
			file->kinds[i].name = name;
	}
}

static void take_formats(struct perf_header *header, struct unpack *in, const char *system)
{
	for (u32 left = take_u32(in); left && !in->is_bad; left--) {
		const u64 size = take_u64(in);
		const char *text = take_text(header, in, size, MAX_FORMAT_SIZE);
		const char *id = strstr(text, "\nID: ");
		const int number = id ? (u16)strtoul(id + strlen("\nID: "), NULL, 10) : 0;

		if (!id || size > MAX_FORMAT_SIZE || !value_of(text, "name: "))
			continue;
		counts_get(&header->formats, FORMAT_SYSTEM, number, "")->value = (uintptr_t)system;
		counts_get(&header->formats, FORMAT_TEXT, number, "")->value = (uintptr_t)text;
	}
}

static void take_tracing_data(struct perf_header *header, struct saved_file *file, struct unpack *in)
{
	const char *strings;

	take(in, strlen("\027\010\104tracing"));
	take_ended(header, in);		/* the version */
	take(in, 2 + sizeof(u32));	/* the byte order, and the sizes of a long and a page */
	for (int i = 0; i < 2; i++) {
		take_ended(header, in);
		take(in, take_u64(in));
	}
	take_formats(header, in, "ftrace");
	for (u32 left = take_u32(in); left && !in->is_bad; left--)
		take_formats(header, in, take_ended(header, in));
	take(in, take_u32(in));		/* kallsyms */
	strings = take_text(header, in, take_u32(in), MAX_FEATURE_SIZE);
	if (*strings)
		file->boots->strings = strings;
}

static void take_build_id(struct perf_header *header, struct unpack *in)
{
	struct perf_event_header record;
	struct build_id id = { .size = sizeof(id.bytes) }, *known;
	struct unpack body;
	struct count *entry;
	const u8 *bytes;

	memcpy(&record, take(in, sizeof(record)), sizeof(record));
	bytes = take(in, record.size - sizeof(record));
	if (in->is_bad || record.size <= sizeof(record) + sizeof(u32) + 24)
		return;
	body = unpack_of(bytes + sizeof(u32), record.size - sizeof(record) - sizeof(u32));
	bytes = take(&body, 24);
	if (record.misc & HAS_BUILD_ID_SIZE && bytes[sizeof(id.bytes)] < id.size)
		id.size = bytes[sizeof(id.bytes)];
	memcpy(id.bytes, bytes, id.size);

	entry = counts_get(&header->build_ids, 0, 0,
			   take_text(header, &body, unpack_left(&body), MAX_TEXT_LENGTH));
	if (!entry->value++)
		buf_add(&header->ids, &id, sizeof(id));
	known = (struct build_id *)header->ids.data + entry->index;
	if (memcmp(known, &id, sizeof(id)))
		known->size = 0;
}

const struct build_id *perf_header_build_id(struct perf_header *header, const char *path)
{
	const struct count *entry = counts_find(&header->build_ids, 0, 0, path);
	const struct build_id *id = entry ? (struct build_id *)header->ids.data + entry->index : NULL;

	return id && id->size ? id : NULL;
}

static void take_command(struct perf_header *header, struct unpack *in)
{
	struct buf words = {};

	for (u32 left = take_u32(in); left && !in->is_bad && words.length < MAX_COMMAND_SIZE; left--)
		buf_printf(&words, "%s%s", words.length ? " " : "",
			   take_text(header, in, take_u32(in), MAX_COMMAND_SIZE));
	header->command = keep(header, buf_string(&words), MAX_COMMAND_SIZE);
	buf_free(&words);
}

static void take_clock(struct perf_header *header, struct saved_file *file, struct unpack *in)
{
	const u32 version = take_u32(in), clockid = take_u32(in);
	const u64 real = take_u64(in), own = take_u64(in);

	if (in->is_bad || version != 1 || clockid >= 64 || real > MAX_TIME || own > MAX_TIME)
		return;
	header->has_clock = true;
	file->clocks = (struct persistent_info){ .clockid = clockid, .now = own, .now_real = real };
}

static u32 take_cpus(struct unpack *in)
{
	const u32 count = take_u32(in);

	return count <= CPULIST_MAX ? count : 0;
}

static void take_feature(struct perf_header *header, struct saved_file *file, u64 feature,
			 struct unpack in)
{
	struct machine_facts *facts = &file->boots->facts;

	if (feature == FEATURE_TRACING_DATA) {
		take_tracing_data(header, file, &in);
	} else if (feature == FEATURE_BUILD_ID) {
		while (unpack_left(&in))
			take_build_id(header, &in);
	} else if (feature == FEATURE_HOSTNAME) {
		facts->hostname = take_text(header, &in, take_u32(&in), 255);
	} else if (feature == FEATURE_OSRELEASE) {
		facts->release = take_text(header, &in, take_u32(&in), 255);
	} else if (feature == FEATURE_ARCH) {
		facts->arch = take_text(header, &in, take_u32(&in), 255);
	} else if (feature == FEATURE_NRCPUS) {
		facts->nr_cpus = take_cpus(&in);
		facts->nr_online_cpus = take_cpus(&in);
	} else if (feature == FEATURE_CMDLINE) {
		take_command(header, &in);
	} else if (feature == FEATURE_EVENT_DESC) {
		take_event_desc(header, file, &in);
	} else if (feature == FEATURE_DIR_FORMAT) {
		header->is_folder = true;
	} else if (feature == FEATURE_CLOCK_DATA) {
		take_clock(header, file, &in);
	}
}

static bool read_feature(struct perf_header *header, struct saved_file *file, u64 feature,
			 struct section where)
{
	const u8 *bytes = where.size <= MAX_FEATURE_SIZE ?
			  container_bytes(&file->container, where.offset, where.size) : NULL;

	if (bytes)
		take_feature(header, file, feature, unpack_of(bytes, where.size));
	return bytes;
}

void perf_header_read(struct perf_header *header, struct saved_file *file)
{
	struct container *container = &file->container;
	u64 at = container->end;
	bool is_whole = true;

	if (container->is_pipe)
		return;
	read_attrs(header, container);
	if (!perf_header_settle(header, file) || container->is_cut)
		return;
	for (u32 feature = 0; feature < 64; feature++) {
		struct section where;

		if (!(container->header.features[0] >> feature & 1))
			continue;
		is_whole &= container_copy(container, at, &where, sizeof(where)) &&
			    read_feature(header, file, feature, where);
		at += sizeof(where);
	}
	if (!is_whole)
		saved_complain(container->path,
			       "is cut short or damaged after its records, so they may lack names and formats");
}

/* It tells whether each descriptor was for a whole CPU. */
static void take_id_index(struct saved_file *file, struct unpack *in)
{
	for (u64 left = take_u64(in); left && !in->is_bad; left--) {
		struct file_source *source = (void *)file_find_source(file, take_u64(in));
		u64 cpu;

		take_u64(in);
		cpu = take_u64(in);
		if ((int)take_u64(in) == -1 && source && cpu < CPULIST_MAX)
			source->source.cpu = cpu;
	}
}

static void take_update(struct perf_header *header, struct saved_file *file, struct unpack *in)
{
	const u64 type = take_u64(in), id = take_u64(in);
	const struct file_source *source;

	/* Our own pipes name each attribute before they give the next. */
	if (type != EVENT_UPDATE_NAME || !unpack_left(in))
		return;
	if (!file->nr_kinds) {
		if (header->attrs.length)
			counts_get(&header->formats, FORMAT_NAME,
				   header->attrs.length / sizeof(struct stated_attr) - 1, "")->value =
				(uintptr_t)take_text(header, in, unpack_left(in), MAX_TEXT_LENGTH);
		return;
	}
	source = file_find_source(file, id);
	if (source)
		file->kinds[source->kind - file->kinds].name =
			take_text(header, in, unpack_left(in), MAX_TEXT_LENGTH);
}

void perf_header_take(struct perf_header *header, struct saved_file *file,
		      const struct perf_event_header *record, u64 extra_at)
{
	struct unpack in = unpack_of(record + 1, record->size - sizeof(*record));
	const u32 attr_size = unpack_left(&in) >= PERF_ATTR_SIZE_VER0 ? load_u32(in.at + 4) : 0;

	if (record->type == RECORD_HEADER_ATTR) {
		if (file->nr_kinds || attr_size < PERF_ATTR_SIZE_VER0 || attr_size > unpack_left(&in) ||
		    header->attrs.length / sizeof(struct stated_attr) == MAX_SOURCES)
			return;
		buf_add(&add_attr(header, in.at, attr_size)->ids, in.at + attr_size,
			unpack_left(&in) - attr_size);
	} else if (record->type == RECORD_EVENT_UPDATE) {
		take_update(header, file, &in);
	} else if (record->type == RECORD_HEADER_FEATURE) {
		const u64 feature = take_u64(&in);

		if (feature == FEATURE_EVENT_DESC)
			perf_header_settle(header, file);
		take_feature(header, file, feature, in);
	} else if (record->type == RECORD_HEADER_BUILD_ID) {
		in = unpack_of(record, record->size);
		take_build_id(header, &in);
	} else if (record->type == RECORD_HEADER_TRACING_DATA) {
		read_feature(header, file, FEATURE_TRACING_DATA,
			     (struct section){ extra_at, take_u32(&in) });
	} else if (record->type == RECORD_ID_INDEX && perf_header_settle(header, file)) {
		take_id_index(file, &in);
	}
}

static const char *text_by_number(struct perf_header *header, u32 group, u64 number)
{
	const struct count *entry =
		number <= INT32_MAX ? counts_find(&header->formats, group, number, "") : NULL;

	return entry ? (const char *)(uintptr_t)entry->value : NULL;
}

void perf_header_finish(struct perf_header *header, struct saved_file *file)
{
	for (u32 i = 0; i < file->nr_kinds; i++) {
		struct file_kind *kind = &file->kinds[i];
		const char *name;

		if (!kind->name)
			kind->name = text_by_number(header, FORMAT_NAME, i);
		if (kind->attr.type == PERF_TYPE_TRACEPOINT)
			kind->format = text_by_number(header, FORMAT_TEXT, kind->attr.config);
		if (!kind->format)
			continue;
		name = kind->format + strlen("name: ");
		kind->system = text_by_number(header, FORMAT_SYSTEM, kind->attr.config);
		kind->format_name = keep(header, name, strcspn(name, "\n") % PERSISTENT_SOURCE_NAME_SIZE);
	}
}

void perf_header_free(struct perf_header *header)
{
	free_attrs(header);
	counts_free(&header->strings);
	counts_free(&header->formats);
	counts_free(&header->build_ids);
	buf_free(&header->ids);
}
