// SPDX-License-Identifier: GPL-2.0
/* An event's device: what the event is, its sources and its rings. */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "recording/recording.h"

static int query(const struct recording *recording, unsigned long request, void *argument)
{
	int result;

	do {
		result = ioctl(recording->fd, request, argument);
	} while (result && errno == EINTR);
	return result;
}

bool device_try_open(struct recording *recording, const char *name)
{
	char path[sizeof(EVENT_DEVICES) + PERSISTENT_NAME_SIZE + 1];

	snprintf(path, sizeof(path), EVENT_DEVICES "/%s", name);
	*recording = (struct recording){
		.fd = open(path, O_RDONLY | O_CLOEXEC),
		.info.size = sizeof(recording->info),
	};
	if (recording->fd < 0)
		return false;
	if (query(recording, PERSISTENT_IOC_INFO, &recording->info))
		die("%s does not answer as a persistent event: %m", path);
	return true;
}

/*
 * The kernel reads its clocks one after another, and may be held up in between.
 * The quickest of a few readings lets all runs agree on a record's time of day.
 */
static void settle_clocks(struct recording *recording)
{
	for (int i = 0; i < 3; i++) {
		struct persistent_info info;

		recording_read_info(recording, &info);
		if ((s64)(info.now_real - info.now) <
		    (s64)(recording->info.now_real - recording->info.now))
			recording->info = info;
	}
}

void device_open(struct recording *recording, const char *name)
{
	if (!device_try_open(recording, name)) {
		if (errno == EACCES)
			die("no permission to read '%s'; run as root, or get read access to %s/%s",
			    name, EVENT_DEVICES, name);
		if (errno == EPERM)
			die("the kernel forbids reading '%s'; check /sys/kernel/security/lockdown",
			    name);
		die("cannot open %s/%s: %m; the event has just gone, or /dev is not devtmpfs",
		    EVENT_DEVICES, name);
	}
	if (recording->info.mode == PERSISTENT_MODE_COUNT)
		die("'%s' only counts, and has no records; see 'persist-ctl status %s'",
		    name, name);
	settle_clocks(recording);
}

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
	close(recording->fd);
}

void recording_read_info(const struct recording *recording, struct persistent_info *info)
{
	*info = (struct persistent_info){ .size = sizeof(*info) };
	if (query(recording, PERSISTENT_IOC_INFO, info))
		die("cannot look up '%s': %m", recording->info.name);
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
	struct persistent_source_info info = {
		.size = sizeof(info),
		.index = index,
		.count_cpu = -1,
		.attr = (uintptr_t)&source->attr,
		.attr_size = sizeof(source->attr),
	};

	if (query(recording, PERSISTENT_IOC_SOURCE, &info))
		die("cannot look up source %u of '%s': %m", index, recording->info.name);
	source->index = index;
	source->id = info.id;
	source->device = recording->fd;
	source->cpu = info.cpu;
	source->ring = info.ring;
	source->takes_samples = !recording_is_adopted(recording) ||
				(info.ring >= 0 && source->attr.sample_period &&
				 !is_dummy(&source->attr));

	/* These tell how it was started, which may differ between the CPUs. */
	source->attr.disabled = 0;
	source->attr.enable_on_exec = 0;
	if (info.name[0])
		source->name = xstrdup(info.name);
	else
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

void recording_count(const struct recording *recording, u32 source, int cpu,
		     struct persistent_source_info *info)
{
	*info = (struct persistent_source_info){
		.size = sizeof(*info),
		.flags = PERSISTENT_SOURCE_COUNT,
		.index = source,
		.count_cpu = cpu,
	};
	if (query(recording, PERSISTENT_IOC_SOURCE, info))
		die("cannot read the count of source %u of '%s': %m", source, recording->info.name);
}

bool recording_ring(const struct recording *recording, u32 index, u32 flags,
		    struct persistent_ring_info *info)
{
	*info = (struct persistent_ring_info){
		.size = sizeof(*info),
		.flags = flags,
		.index = index,
	};
	if (!query(recording, PERSISTENT_IOC_RING, info))
		return true;
	if (errno != ENXIO)
		die("cannot look up ring %u of '%s': %m", index, recording->info.name);
	return false;
}
