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

static int query(const struct event *event, unsigned long request, void *argument)
{
	int result;

	do {
		result = ioctl(event->fd, request, argument);
	} while (result && errno == EINTR);
	return result;
}

bool event_try_open(struct event *event, const char *name)
{
	char path[sizeof(EVENT_DEVICES) + PERSISTENT_NAME_SIZE + 1];

	snprintf(path, sizeof(path), EVENT_DEVICES "/%s", name);
	*event = (struct event){
		.fd = open(path, O_RDONLY | O_CLOEXEC),
		.info.size = sizeof(event->info),
	};
	if (event->fd < 0)
		return false;
	if (query(event, PERSISTENT_IOC_INFO, &event->info))
		die("%s does not answer as a persistent event: %m", path);
	return true;
}

/*
 * The kernel reads its clocks one after another, and may be held up in between.
 * The quickest of a few readings lets all runs agree on a record's time of day.
 */
static void settle_clocks(struct event *event)
{
	for (int i = 0; i < 3; i++) {
		struct persistent_info info;

		event_read_info(event, &info);
		if ((s64)(info.now_real - info.now) < (s64)(event->info.now_real - event->info.now))
			event->info = info;
	}
}

void event_open(struct event *event, const char *name)
{
	if (!event_try_open(event, name)) {
		if (errno == EACCES)
			die("no permission to read '%s'; run as root, or get read access to %s/%s",
			    name, EVENT_DEVICES, name);
		if (errno == EPERM)
			die("the kernel forbids reading '%s'; check /sys/kernel/security/lockdown",
			    name);
		die("cannot open %s/%s: %m; the event has just gone, or /dev is not devtmpfs",
		    EVENT_DEVICES, name);
	}
	if (event->info.mode == PERSISTENT_MODE_COUNT)
		die("'%s' only counts, and has no records; see 'persist-ctl status %s'",
		    name, name);
	settle_clocks(event);
}

void event_close(struct event *event)
{
	for (u32 i = 0; event->sources && i < event->info.nr_sources; i++)
		free(event->sources[i].name);
	for (u32 i = 0; i < event->nr_kinds; i++)
		free(event->kinds[i].name);
	free(event->kinds);
	free(event->by_ring);
	free(event->sources);
	free(event->by_id);
	close(event->fd);
}

void event_read_info(const struct event *event, struct persistent_info *info)
{
	*info = (struct persistent_info){ .size = sizeof(*info) };
	if (query(event, PERSISTENT_IOC_INFO, info))
		die("cannot look up '%s': %m", event->info.name);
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

static void load_source(const struct event *event, u32 index, struct source *source)
{
	struct persistent_source_info info = {
		.size = sizeof(info),
		.index = index,
		.count_cpu = -1,
		.attr = (uintptr_t)&source->attr,
		.attr_size = sizeof(source->attr),
	};

	if (query(event, PERSISTENT_IOC_SOURCE, &info))
		die("cannot look up source %u of '%s': %m", index, event->info.name);
	source->index = index;
	source->id = info.id;
	source->device = event->fd;
	source->cpu = info.cpu;
	source->ring = info.ring;
	source->takes_samples = !event_is_adopted(event) ||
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

static struct kind *find_kind(const struct event *event, const struct source *source)
{
	/* A definition has each source once. A process mostly opens like ones in a row. */
	for (u32 i = event_is_adopted(event) ? event->nr_kinds : 0; i--;) {
		struct kind *kind = &event->kinds[i];

		if (!memcmp(&kind->attr, &source->attr, sizeof(kind->attr)) &&
		    !strcmp(kind->name, source->name))
			return kind;
	}
	return NULL;
}

static void sort_into_kinds(struct event *event)
{
	bool only_dummies = true;

	event->kinds = xcalloc(event->info.nr_sources, sizeof(*event->kinds));
	for (u32 i = 0; i < event->info.nr_sources; i++) {
		struct source *source = &event->sources[i];

		only_dummies &= is_dummy(&source->attr);
		source->kind = find_kind(event, source);
		if (source->kind)
			continue;
		source->kind = &event->kinds[event->nr_kinds];
		*source->kind = (struct kind){
			.index = event->nr_kinds++,
			.name = xstrdup(source->name),
			.attr = source->attr,
		};
	}
	for (u32 i = event->info.nr_sources; i--;) {
		struct source *source = &event->sources[i];
		struct kind *kind = source->kind;

		source->next_of_kind = kind->first;
		kind->first = source;
		kind->nr_sources++;
		kind->hidden = event_is_adopted(event) && is_dummy(&kind->attr) && !only_dummies;
	}
}

static void prepend_to_rings(struct event *event, bool takes_samples)
{
	for (u32 i = event->info.nr_sources; i--;) {
		struct source *source = &event->sources[i];

		if (source->takes_samples != takes_samples ||
		    (u32)source->ring >= event->info.nr_rings)
			continue;
		source->next_in_ring = event->by_ring[source->ring];
		event->by_ring[source->ring] = source;
	}
}

void event_load_sources(struct event *event)
{
	u32 count = event->info.nr_sources;

	event->sources = xcalloc(count, sizeof(*event->sources));
	event->by_id = xcalloc(count, sizeof(*event->by_id));
	for (u32 i = 0; i < count; i++) {
		load_source(event, i, &event->sources[i]);
		event->by_id[i] = &event->sources[i];
	}
	qsort(event->by_id, count, sizeof(*event->by_id), compare_ids);
	sort_into_kinds(event);
	event->by_ring = xcalloc(event->info.nr_rings, sizeof(*event->by_ring));
	prepend_to_rings(event, false);
	prepend_to_rings(event, true);
}

const struct source *event_find_source(const struct event *event, u64 id)
{
	u32 low = 0, high = event->info.nr_sources;

	while (low < high) {
		u32 middle = low + (high - low) / 2;
		const struct source *source = event->by_id[middle];

		if (source->id == id)
			return source;
		if (source->id < id)
			low = middle + 1;
		else
			high = middle;
	}
	return NULL;
}

void event_count(const struct event *event, u32 source, int cpu,
		 struct persistent_source_info *info)
{
	*info = (struct persistent_source_info){
		.size = sizeof(*info),
		.flags = PERSISTENT_SOURCE_COUNT,
		.index = source,
		.count_cpu = cpu,
	};
	if (query(event, PERSISTENT_IOC_SOURCE, info))
		die("cannot read the count of source %u of '%s': %m", source, event->info.name);
}

bool event_ring(const struct event *event, u32 index, u32 flags,
		struct persistent_ring_info *info)
{
	*info = (struct persistent_ring_info){
		.size = sizeof(*info),
		.flags = flags,
		.index = index,
	};
	if (!query(event, PERSISTENT_IOC_RING, info))
		return true;
	if (errno != ENXIO)
		die("cannot look up ring %u of '%s': %m", index, event->info.name);
	return false;
}
