// SPDX-License-Identifier: GPL-2.0
/* A recording's sources, by id, by ring and by kind. */
#include <stdlib.h>

#include "recording/recording.h"

void recording_close(struct recording *recording)
{
	for (u32 i = 0; i < recording->nr_sources; i++) {
		free(recording->sources[i]->name);
		free(recording->sources[i]);
	}
	for (u32 i = 0; i < recording->nr_kinds; i++) {
		free(recording->kinds[i]->name);
		free(recording->kinds[i]);
	}
	free(recording->kinds);
	free(recording->by_ring);
	free(recording->sources);
	free(recording->by_id);
	recording->ops->close(recording);
}

const struct recording *recording_ring_event(const struct recording *recording, u32 ring)
{
	u32 index = recording_nr_events(recording) - 1;

	while (index && recording->parts[index].first_ring > ring)
		index--;
	return recording_event(recording, index);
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

static struct source *load_source(const struct recording *recording, u32 index)
{
	struct source *source = xcalloc(1, sizeof(*source));

	recording->ops->source(recording, index, source);
	source->recording = recording;
	if (!source->machine)
		source->machine = recording->machine;
	source->takes_samples = !recording_is_adopted(source->event) ||
				(source->ring >= 0 && source->attr.sample_period &&
				 !is_dummy(&source->attr));

	/* These tell how it was started, which may differ between the CPUs. */
	source->attr.disabled = 0;
	source->attr.enable_on_exec = 0;
	if (!source->name)
		source->name = xasprintf("%u:%llu", source->attr.type, source->attr.config);
	return source;
}

static struct kind *find_kind(const struct recording *recording, const struct source *source)
{
	/* A definition has each source once. A process mostly opens like ones in a row. */
	for (u32 i = recording_is_adopted(source->event) ? recording->nr_kinds : 0; i--;) {
		struct kind *kind = recording->kinds[i];

		if (kind->first->event == source->event && kind->first->machine == source->machine &&
		    !memcmp(&kind->attr, &source->attr, sizeof(kind->attr)) &&
		    !strcmp(kind->name, source->name))
			return kind;
	}
	return NULL;
}

static struct kind *add_kind(struct recording *recording, const struct source *first)
{
	struct kind *kind = xcalloc(1, sizeof(*kind));

	*kind = (struct kind){
		.index = recording->nr_kinds,
		.first = first,
		.name = xstrdup(first->name),
		.attr = first->attr,
	};
	recording->kinds[recording->nr_kinds++] = kind;
	return kind;
}

static bool has_only_dummies(const struct recording *recording, const struct recording *event)
{
	for (u32 i = 0; i < recording->nr_kinds; i++)
		if (recording->kinds[i]->first->event == event && !is_dummy(&recording->kinds[i]->attr))
			return false;
	return true;
}

/* An adopted event's sources come all at once, so the new sources have only new kinds. */
static void sort_into_kinds(struct recording *recording, u32 first_new)
{
	for (u32 i = first_new; i < recording->nr_sources; i++) {
		struct source *source = recording->sources[i];

		source->kind = find_kind(recording, source) ?: add_kind(recording, source);
	}
	for (u32 i = recording->nr_sources; i-- > first_new;) {
		struct source *source = recording->sources[i];
		struct kind *kind = source->kind;

		source->next_of_kind = kind->nr_sources++ ? kind->first : NULL;
		kind->first = source;
		kind->hidden = recording_is_adopted(source->event) && is_dummy(&kind->attr) &&
			       !has_only_dummies(recording, source->event);
	}
}

static void prepend_to_rings(struct recording *recording, u32 first_new, bool takes_samples)
{
	for (u32 i = recording->nr_sources; i-- > first_new;) {
		struct source *source = recording->sources[i];

		if (source->takes_samples != takes_samples ||
		    (u32)source->ring >= recording->info.nr_rings)
			continue;
		source->next_in_ring = recording->by_ring[source->ring];
		recording->by_ring[source->ring] = source;
	}
}

bool recording_load_sources(struct recording *recording)
{
	const u32 first_new = recording->nr_sources;
	struct persistent_info info;
	u32 count;

	recording_read_info(recording, &info);
	count = info.nr_sources;
	if (count <= first_new)
		return false;

	recording->sources = xreallocarray(recording->sources, count, sizeof(*recording->sources));
	recording->by_id = xreallocarray(recording->by_id, count, sizeof(*recording->by_id));
	recording->kinds = xreallocarray(recording->kinds, count, sizeof(*recording->kinds));
	for (u32 i = first_new; i < count; i++) {
		recording->sources[i] = load_source(recording, i);
		recording->by_id[i] = recording->sources[i];
	}
	recording->nr_sources = count;
	recording->info.nr_sources = count;
	qsort(recording->by_id, count, sizeof(*recording->by_id), compare_ids);
	sort_into_kinds(recording, first_new);
	if (!recording->by_ring)
		recording->by_ring = xcalloc(recording->info.nr_rings, sizeof(*recording->by_ring));
	prepend_to_rings(recording, first_new, false);
	prepend_to_rings(recording, first_new, true);
	return true;
}

const struct source *recording_find_source(const struct recording *recording, u64 id)
{
	u32 low = 0, high = recording->nr_sources;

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
