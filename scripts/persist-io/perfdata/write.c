// SPDX-License-Identifier: GPL-2.0
/* The perf.data container. */
#include <stdint.h>
#include <unistd.h>

#include "perfdata/layout.h"
#include "perfdata/tracing_data.h"
#include "perfdata/write.h"
#include "recording/timebase.h"

/* perf refuses an attribute that is larger than its own; this is that of perf 6.1. */
#define ATTR_SIZE PERF_ATTR_SIZE_VER7

#define MAX_PIPE_IDS ((UINT16_MAX - sizeof(struct perf_event_header) - ATTR_SIZE) / sizeof(u64))

size_t record_begin(struct buf *out, u32 type, u16 misc)
{
	const struct perf_event_header header = { .type = type, .misc = misc };

	buf_add(out, &header, sizeof(header));
	return out->length - sizeof(header);
}

void record_end(struct buf *out, size_t start)
{
	u16 size;

	buf_align(out, start);
	if (out->length - start > UINT16_MAX)
		die("a record of %zu bytes is too large for perf.data", out->length - start);
	size = out->length - start;
	memcpy(out->data + start + offsetof(struct perf_event_header, size), &size, sizeof(size));
}

void record_string(struct buf *out, const char *text)
{
	size_t start = out->length;

	buf_add(out, text, strlen(text) + 1);
	buf_align(out, start);
}

static bool is_pipe(const struct perfdata *data)
{
	return !data->file->target;
}

static u64 position(const struct perfdata *data)
{
	return data->flushed + data->out.length;
}

static void flush(struct perfdata *data)
{
	data->flushed = position(data);
	data->round++;
	buf_flush(&data->out, data->file->fd, data->file->label);
}

/* The kind after @kind that is in the dump, or with NULL the first; NULL at the end. */
static const struct kind *next_kind(const struct perfdata *data, const struct kind *kind)
{
	const struct recording *recording = data->recording;
	const struct kind *last = data->made ? &data->made->kind : NULL;

	if (kind && kind == last)
		return NULL;
	for (u32 i = kind ? kind->index + 1 : 0; i < recording->nr_kinds; i++)
		if (recording->kinds[i]->in_dump)
			return recording->kinds[i];
	return last;
}

static void add_attr(struct buf *out, const struct kind *kind)
{
	struct perf_event_attr attr = kind->attr;

	attr.size = ATTR_SIZE;
	buf_add(out, &attr, ATTR_SIZE);
}

static void add_ids(struct buf *out, const struct kind *kind)
{
	for (const struct source *source = kind->first; source; source = source->next_of_kind)
		buf_u64(out, source->id);
}

static void add_sized_string(struct buf *out, const char *text)
{
	buf_u32(out, (strlen(text) + 8) / 8 * 8);
	record_string(out, text);
}

static void add_event_desc(struct buf *out, const struct perfdata *data)
{
	const struct kind *kind = NULL;
	u32 count = 0;

	while ((kind = next_kind(data, kind)))
		count++;
	buf_u32(out, count);
	buf_u32(out, ATTR_SIZE);
	while ((kind = next_kind(data, kind))) {
		add_attr(out, kind);
		buf_u32(out, kind->nr_sources);
		add_sized_string(out, kind->name);
		add_ids(out, kind);
	}
}

/* perf cannot name its default clock, and adds one offset to the times of all records. */
static bool has_time_of_day(const struct recording *recording)
{
	struct timebase base;

	timebase_init(&base, recording);
	return recording->info.clockid >= 0 && !base.sure_from;
}

/* The features that are known from the start. Adds nothing for any other. */
static void add_early_feature(struct buf *out, enum feature feature,
			      const struct perfdata *data)
{
	const struct recording *recording = data->recording;
	const struct machine_facts *facts = recording->machine->ops->facts(recording->machine);

	if (feature == FEATURE_HOSTNAME) {
		add_sized_string(out, facts->hostname);
	} else if (feature == FEATURE_OSRELEASE) {
		add_sized_string(out, facts->release);
	} else if (feature == FEATURE_ARCH) {
		add_sized_string(out, facts->arch);
	} else if (feature == FEATURE_VERSION) {
		/* 'perf data convert' crashes without these three. */
		add_sized_string(out, "persist-ctl");
	} else if (feature == FEATURE_CPUDESC) {
		add_sized_string(out, facts->cpu_description ?: facts->arch);
	} else if (feature == FEATURE_CPUID) {
		/* On x86, 'perf annotate' insists on the numbers. */
		add_sized_string(out, facts->cpu_id ?: "unknown,0,0,0");
	} else if (feature == FEATURE_NRCPUS) {
		buf_u32(out, facts->nr_cpus);
		buf_u32(out, facts->nr_online_cpus);
	} else if (feature == FEATURE_COMPRESSED && data->blocks.packer) {
		buf_u32(out, 0);	/* version */
		buf_u32(out, 1);	/* zstd */
		buf_u32(out, COMPRESSION_LEVEL);
		buf_u32(out, 0);	/* the ratio, which perf only prints */
		buf_u32(out, 2 * COMPRESSED_AT_MOST);
	} else if (feature == FEATURE_CLOCK_DATA && has_time_of_day(recording)) {
		buf_u32(out, 1);	/* version */
		buf_u32(out, recording->info.clockid);
		buf_u64(out, recording->info.now_real);
		buf_u64(out, recording->info.now);
	}
}

static void add_late_feature(struct buf *out, enum feature feature,
			     const struct perfdata_summary *summary)
{
	if (feature == FEATURE_CMDLINE) {
		buf_u32(out, 1);
		add_sized_string(out, summary->command);
	} else if (feature == FEATURE_SAMPLE_TIME && summary->last_time) {
		buf_u64(out, summary->first_time);
		buf_u64(out, summary->last_time);
	}
}

/* The early features, or with @summary the late ones, as records. */
static void add_pipe_features(struct perfdata *data, const struct perfdata_summary *summary)
{
	struct buf *out = &data->out;

	for (enum feature feature = 1; feature < FEATURE_LIMIT; feature++) {
		size_t start = record_begin(out, RECORD_HEADER_FEATURE, 0);
		size_t empty;

		buf_u64(out, feature);
		empty = out->length;
		if (summary)
			add_late_feature(out, feature, summary);
		else
			add_early_feature(out, feature, data);
		if (out->length == empty)
			out->length = start;
		else
			record_end(out, start);
	}
}

static void begin_pipe(struct perfdata *data)
{
	struct buf *out = &data->out;
	size_t start;

	buf_u64(out, PERF_MAGIC);
	buf_u64(out, PIPE_HEADER_SIZE);
	for (const struct kind *kind = NULL; (kind = next_kind(data, kind));) {
		if (kind->nr_sources > MAX_PIPE_IDS)
			die("%s was opened %u times, more than perf's pipe format can hold; dump to a file",
			    kind->name, kind->nr_sources);
		start = record_begin(out, RECORD_HEADER_ATTR, 0);
		add_attr(out, kind);
		add_ids(out, kind);
		record_end(out, start);

		/* One by one, as EVENT_DESC for 400 sources would not fit in a record. */
		start = record_begin(out, RECORD_EVENT_UPDATE, 0);
		buf_u64(out, EVENT_UPDATE_NAME);
		buf_u64(out, kind->first->id);
		record_string(out, kind->name);
		record_end(out, start);
	}
	add_pipe_features(data, NULL);

	/* This follows its record, and is not counted in the record's size. */
	if (data->tracing_data.length) {
		buf_align(&data->tracing_data, 0);
		start = record_begin(out, RECORD_HEADER_TRACING_DATA, 0);
		buf_u32(out, data->tracing_data.length);
		record_end(out, start);
		buf_add(out, data->tracing_data.data, data->tracing_data.length);
	}
}

static void begin_file(struct perfdata *data)
{
	struct buf *out = &data->out;
	u64 ids_offset = sizeof(struct file_header);
	const struct kind *kind = NULL;

	buf_fill(out, 0, sizeof(struct file_header));
	while ((kind = next_kind(data, kind)))
		add_ids(out, kind);
	data->attrs_offset = position(data);
	while ((kind = next_kind(data, kind))) {
		add_attr(out, kind);
		buf_u64(out, ids_offset);
		buf_u64(out, kind->nr_sources * sizeof(u64));
		ids_offset += kind->nr_sources * sizeof(u64);
	}
	data->data_offset = position(data);
}

void perfdata_begin(struct perfdata *data, struct recording *recording,
		    const struct made_source *made, const struct outfile *file,
		    const struct preface *preface)
{
	*data = (struct perfdata){ .recording = recording, .made = made, .file = file };
	blocks_init(&data->blocks, preface->compress);
	tracing_data_add(&data->tracing_data, recording, made);
	if (is_pipe(data))
		begin_pipe(data);
	else
		begin_file(data);
	preface_add(&data->out, recording, preface);
	flush(data);
}

bool perfdata_end_round(struct perfdata *data)
{
	struct buf records;
	bool is_fresh;

	/* A pipe has no such table: there perf takes the ids from the records. */
	if (!is_pipe(data))
		build_ids_gather(&data->build_ids, data->out.data, data->out.length);
	record_end(&data->out, record_begin(&data->out, RECORD_FINISHED_ROUND, 0));
	records = data->out;
	data->out = data->spare;
	is_fresh = blocks_add(&data->blocks, &data->out, records.data, records.length);
	data->spare = records;
	data->spare.length = 0;
	flush(data);
	return is_fresh;
}

/* After the data come a section for each feature, and then the features. Returns their bits. */
static u64 add_file_features(struct perfdata *data, const struct perfdata_summary *summary)
{
	struct section sections[FEATURE_LIMIT];
	struct buf bodies = {};
	u64 present = 0, base;
	size_t count = 0;

	for (enum feature feature = 1; feature < FEATURE_LIMIT; feature++) {
		size_t start = bodies.length;

		if (feature == FEATURE_TRACING_DATA && data->tracing_data.length)
			buf_add(&bodies, data->tracing_data.data, data->tracing_data.length);
		if (feature == FEATURE_EVENT_DESC)
			add_event_desc(&bodies, data);
		if (feature == FEATURE_BUILD_ID && data->build_ids.table.length)
			buf_add(&bodies, data->build_ids.table.data, data->build_ids.table.length);
		add_early_feature(&bodies, feature, data);
		add_late_feature(&bodies, feature, summary);
		if (bodies.length > start) {
			sections[count++] = (struct section){ start, bodies.length - start };
			present |= 1ULL << feature;
		}
	}

	base = position(data) + count * sizeof(*sections);
	for (size_t i = 0; i < count; i++) {
		buf_u64(&data->out, base + sections[i].offset);
		buf_u64(&data->out, sections[i].size);
	}
	buf_add(&data->out, bodies.data, bodies.length);
	buf_free(&bodies);
	return present;
}

static void finish_file(struct perfdata *data, const struct perfdata_summary *summary)
{
	struct file_header header = {
		.magic = PERF_MAGIC,
		.size = sizeof(header),
		.attr_size = ATTR_SIZE + sizeof(struct section),
		.attrs = { data->attrs_offset, data->data_offset - data->attrs_offset },
		.data = { data->data_offset, position(data) - data->data_offset },
	};

	header.features[0] = add_file_features(data, summary);
	flush(data);
	if (lseek(data->file->fd, 0, SEEK_SET))
		die("cannot seek in %s: %m", data->file->label);
	buf_add(&data->out, &header, sizeof(header));
}

void perfdata_finish(struct perfdata *data, const struct perfdata_summary *summary)
{
	if (data->out.length)
		perfdata_end_round(data);
	if (is_pipe(data))
		add_pipe_features(data, summary);
	notes_add_tail(&data->out, &summary->tail);
	if (!is_pipe(data))
		finish_file(data, summary);
	flush(data);
	buf_free(&data->out);
	buf_free(&data->spare);
	blocks_free(&data->blocks);
	buf_free(&data->tracing_data);
	build_ids_free(&data->build_ids);
}
