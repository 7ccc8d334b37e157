// SPDX-License-Identifier: GPL-2.0
/* What the two kinds of file share: their sources, and how a record finds its own. */
#include <stdint.h>
#include <stdlib.h>

#include "machine/cpulist.h"
#include "perfdata/run_times.h"
#include "saved/file.h"

bool file_add_source(struct saved_file *file, const struct file_kind *kind, u64 id, int cpu, int ring)
{
	const u32 index = file->nr_sources;

	if (index == MAX_SOURCES)
		return false;
	/* The array is full whenever its length is a power of two. */
	if (!(index & (index - 1)))
		file->sources = xreallocarray(file->sources, 2 * index, sizeof(*file->sources));
	file->sources[file->nr_sources++] = (struct file_source){
		.source = { .index = index, .id = id, .cpu = cpu, .ring = ring, .attr = kind->attr },
		.kind = kind,
	};
	return true;
}

static int compare_ids(const void *left, const void *right)
{
	const struct file_source *const *a = left, *const *b = right;

	return ((*a)->source.id > (*b)->source.id) - ((*a)->source.id < (*b)->source.id);
}

void file_index_sources(struct saved_file *file)
{
	file->by_id = xcalloc(file->nr_sources, sizeof(*file->by_id));
	for (u32 i = 0; i < file->nr_sources; i++)
		file->by_id[i] = &file->sources[i];
	qsort(file->by_id, file->nr_sources, sizeof(*file->by_id), compare_ids);
}

const struct file_source *file_find_source(const struct saved_file *file, u64 id)
{
	u32 low = 0, high = file->nr_sources;

	while (low < high) {
		const u32 middle = (low + high) / 2;
		const struct file_source *source = file->by_id[middle];

		if (source->source.id == id)
			return source;
		if (source->source.id < id)
			low = middle + 1;
		else
			high = middle;
	}
	return NULL;
}

bool file_is_sum(const struct saved_file *file, const struct perf_event_header *record)
{
	const u64 *words = (const void *)record;
	int place;

	if (record->type != PERF_RECORD_SAMPLE || record->misc != PERF_RECORD_MISC_GUEST_USER)
		return false;
	place = 1 + sample_id_place(file->sources->source.attr.sample_type, true);
	return place && place < record->size / 8 && words[place] == RUN_TIMES_ID;
}

struct item file_damage(void)
{
	return (struct item){
		.kind = ITEM_GAP,
		.ring = ANY_RING,
		.cpu = -1,
		.gap = { PERSISTENT_UNKNOWN, GAP_DAMAGED },
		.gap_to = UINT64_MAX,
	};
}

/* In a file, all sources have their ids in one place. */
bool file_parse_record(const struct saved_file *file, const struct perf_event_header *record,
		       struct sample *sample)
{
	const bool is_sample = record->type == PERF_RECORD_SAMPLE;
	const struct file_source *first = file->sources, *source = first;
	const int place = sample_id_place(first->source.attr.sample_type, is_sample);
	const u64 *words = (const void *)(record + 1);
	const int count = record->size / sizeof(*words) - 1;

	if (file->nr_sources > 1 && place >= 0 && (is_sample || first->source.attr.sample_id_all)) {
		source = place < count ?
			 file_find_source(file, words[is_sample ? place : count - 1 - place]) : NULL;
		/* Those that perf makes up itself have no id. */
		if (!source && !is_sample)
			source = first;
		/* A lone kind needs none, and a killed perf has not written them. */
		if (!source && file->nr_kinds == 1 && !file->is_ours)
			source = first;
	}
	if (!source || !sample_parse_as(sample, record, &source->source))
		return false;
	if (sample->cpu < 0 || sample->cpu >= CPULIST_MAX)
		sample->cpu = -1;
	return sample->time <= MAX_TIME;
}

void file_free(struct saved_file *file)
{
	if (file->ops && file->ops->close)
		file->ops->close(file);
	container_close(&file->container);
	for (u32 i = 0; i < file->nr_events; i++)
		buf_free(&file->events[i].pauses);
	free(file->boots);
	free(file->events);
	free(file->rings);
	free(file->kinds);
	free(file->sources);
	free(file->by_id);
	buf_free(&file->head);
	buf_free(&file->tail);
	free(file);
}
