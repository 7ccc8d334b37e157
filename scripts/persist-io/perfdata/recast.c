// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel lets each event have any sample_type, but perf reads a file only if
 * all have their id in one place. This changes as little as will satisfy it.
 */
#include <stdint.h>

#include "perfdata/recast.h"
#include "perfdata/write.h"

static bool reads_group(const struct perf_event_attr *attr)
{
	return attr->sample_type & PERF_SAMPLE_READ && attr->read_format & PERF_FORMAT_GROUP;
}

/* A counter that takes no samples matters only if its values are in another's. */
static void choose_kinds(struct recording *recording)
{
	bool with_counters = false, any = false;

	for (u32 i = 0; i < recording->nr_sources; i++) {
		const struct source *source = recording->sources[i];

		if (!source->takes_samples)
			continue;
		source->kind->in_dump = true;
		with_counters |= reads_group(&source->attr);
		any = true;
	}
	for (u32 i = 0; with_counters && i < recording->nr_kinds; i++)
		recording->kinds[i]->in_dump |= !recording->kinds[i]->hidden;
	recording->kinds[0]->in_dump |= !any;
}

static void mend_attr(struct perf_event_attr *attr)
{
	/* The names and maps that we add need a time, to take their place among the samples. */
	attr->sample_id_all = 1;

	/* perf script refuses to print these with no address. */
	if (attr->type != PERF_TYPE_TRACEPOINT || attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		attr->sample_type |= PERF_SAMPLE_IP;

	/* perf refuses values that do not say whose they are. */
	if (!(attr->read_format & PERF_FORMAT_ID))
		attr->sample_type &= ~(u64)PERF_SAMPLE_READ;
}

static bool ids_agree(u64 a, u64 b)
{
	return sample_id_place(a, true) >= 0 &&
	       sample_id_place(a, true) == sample_id_place(b, true) &&
	       sample_id_place(a, false) == sample_id_place(b, false);
}

const struct source *recast_kinds(struct recording *recording)
{
	const struct kind *first = NULL;
	bool agree = true;

	choose_kinds(recording);
	for (u32 i = 0; i < recording->nr_kinds; i++) {
		struct kind *kind = recording->kinds[i];

		if (!kind->in_dump)
			continue;
		mend_attr(&kind->attr);
		if (first)
			agree &= ids_agree(first->attr.sample_type, kind->attr.sample_type);
		else
			first = kind;
	}
	for (u32 i = 0; !agree && i < recording->nr_kinds; i++)
		recording->kinds[i]->attr.sample_type |= PERF_SAMPLE_IDENTIFIER;
	return first ? first->first : recording->sources[0];
}

static void add_words(struct buf *out, const u64 *from, const u64 *end)
{
	buf_add(out, from, (end - from) * sizeof(*from));
}

static void add_sample_body(struct buf *out, const struct item *item)
{
	const struct sample *sample = &item->sample;
	u64 had = sample->source->attr.sample_type, wanted = sample->source->kind->attr.sample_type;
	const u64 *from = (const void *)(item->record + 1);
	const u64 *end = from + item->record->size / sizeof(*from) - 1;

	if (had & PERF_SAMPLE_IDENTIFIER)
		from++;
	if (wanted & PERF_SAMPLE_IDENTIFIER)
		buf_u64(out, sample->source->id);
	if (wanted & ~had & PERF_SAMPLE_IP)
		buf_u64(out, 0);
	if (had & ~wanted & PERF_SAMPLE_READ) {
		add_words(out, from, sample->values);
		from = sample->values_end;
	}
	add_words(out, from, end);
}

bool recast_fits(const struct item *item, const struct sample *place)
{
	/* A sample can gain an identifier and an ip; any other record gains a whole sample_id. */
	const size_t most = 6 * sizeof(u64);
	struct buf trial = {};
	bool fits;

	if (item->record->size + most <= UINT16_MAX)
		return true;
	fits = recast_record(&trial, item, place);
	buf_free(&trial);
	return fits;
}

bool recast_record(struct buf *out, const struct item *item, const struct sample *place)
{
	const struct perf_event_header *record = item->record;
	const struct source *source = item->sample.source;
	size_t start;

	if (item->kind == ITEM_SAMPLE &&
	    source->attr.sample_type == source->kind->attr.sample_type) {
		buf_add(out, record, record->size);
		return true;
	}

	start = record_begin(out, record->type, record->misc);
	if (item->kind == ITEM_SAMPLE) {
		add_sample_body(out, item);
	} else {
		/* perf reads the sample_id from the end, so the old one can stay as padding. */
		buf_add(out, record + 1, record->size - sizeof(*record));
		sample_add_id(out, place);
	}
	if (out->length - start > UINT16_MAX) {
		out->length = start;
		return false;
	}
	record_end(out, start);
	return true;
}
