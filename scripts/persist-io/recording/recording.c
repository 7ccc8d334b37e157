// SPDX-License-Identifier: GPL-2.0
/* A recording's sources, by id, by ring and by kind. */
#include <stdlib.h>

#include "recording/recording.h"

void recording_close(struct recording *recording)
{
	for (u32 i = 0; recording->sources && i < recording->info.nr_sources; i++)
		free(recording->sources[i].name);
	for (u32 i = 0; i < recording->nr_kinds; i++)
		free(recording->kinds[i].name);
	free(recording->kinds);
	free(recording->by_ring);
	free(recording->sources);
	free(recording->by_id);
	recording->ops->close(recording);
}

static bool is_dummy(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY;
}

static int compare_ids(const void *left, const void *right)
{
	const struct source *const *a = left, *const *b = right;

	return ((*a)->id > (*b)->id) - ((*a)->id < (*b)->id);
}

static void load_source(const struct recording *recording, u32 index, struct source *source)
{
	recording->ops->source(recording, index, source);
	source->recording = recording;
	source->index = index;
	source->takes_samples = !recording_is_adopted(recording) ||
				(source->ring >= 0 && source->attr.sample_period &&
				 !is_dummy(&source->attr));

	/* These tell how it was started, which may differ between the CPUs. */
	source->attr.disabled = 0;
	source->attr.enable_on_exec = 0;
	if (!source->name)
		source->name = xasprintf("%u:%llu", source->attr.type, source->attr.config);
}

static struct kind *find_kind(const struct recording *recording, const struct source *source)
{
	/* A definition has each source once. A process mostly opens like ones in a row. */
	for (u32 i = recording_is_adopted(recording) ? recording->nr_kinds : 0; i--;) {
		struct kind *kind = &recording->kinds[i];

		if (!memcmp(&kind->attr, &source->attr, sizeof(kind->attr)) &&
		    !strcmp(kind->name, source->name))
			return kind;
	}
	return NULL;
}

static void sort_into_kinds(struct recording *recording)
{
	bool only_dummies = true;

	recording->kinds = xcalloc(recording->info.nr_sources, sizeof(*recording->kinds));
	for (u32 i = 0; i < recording->info.nr_sources; i++) {
		struct source *source = &recording->sources[i];

		only_dummies &= is_dummy(&source->attr);
		source->kind = find_kind(recording, source);
		if (source->kind)
			continue;
		source->kind = &recording->kinds[recording->nr_kinds];
		*source->kind = (struct kind){
			.index = recording->nr_kinds++,
			.name = xstrdup(source->name),
			.attr = source->attr,
		};
	}
	for (u32 i = recording->info.nr_sources; i--;) {
		struct source *source = &recording->sources[i];
		struct kind *kind = source->kind;

		source->next_of_kind = kind->first;
		kind->first = source;
		kind->nr_sources++;
		kind->hidden = recording_is_adopted(recording) && is_dummy(&kind->attr) &&
			       !only_dummies;
	}
}

static void prepend_to_rings(struct recording *recording, bool takes_samples)
{
	for (u32 i = recording->info.nr_sources; i--;) {
		struct source *source = &recording->sources[i];

		if (source->takes_samples != takes_samples ||
		    (u32)source->ring >= recording->info.nr_rings)
			continue;
		source->next_in_ring = recording->by_ring[source->ring];
		recording->by_ring[source->ring] = source;
	}
}

void recording_load_sources(struct recording *recording)
{
	u32 count = recording->info.nr_sources;

	recording->sources = xcalloc(count, sizeof(*recording->sources));
	recording->by_id = xcalloc(count, sizeof(*recording->by_id));
	for (u32 i = 0; i < count; i++) {
		load_source(recording, i, &recording->sources[i]);
		recording->by_id[i] = &recording->sources[i];
	}
	qsort(recording->by_id, count, sizeof(*recording->by_id), compare_ids);
	sort_into_kinds(recording);
	recording->by_ring = xcalloc(recording->info.nr_rings, sizeof(*recording->by_ring));
	prepend_to_rings(recording, false);
	prepend_to_rings(recording, true);
}

const struct source *recording_find_source(const struct recording *recording, u64 id)
{
	u32 low = 0, high = recording->info.nr_sources;

	while (low < high) {
		u32 middle = low + (high - low) / 2;
		const struct source *source = recording->by_id[middle];

		if (source->id == id)
			return source;
		if (source->id < id)
			low = middle + 1;
		else
			high = middle;
	}
	return NULL;
}
