// SPDX-License-Identifier: GPL-2.0
/* Finds the events that record hardware errors, and lets go of those that are released. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "module/instance.h"
#include "ras/events.h"

static char *read_attribute(const struct ras_event *entry, const char *file)
{
	char *path = xasprintf(INSTANCES "/%s/%s", entry->name, file);
	char *text = read_file(AT_FDCWD, path, NULL);

	free(path);
	return text;
}

/* Linux 6.19 and 7.0 have memory_failure_event in a system of its own, and the others in ras. */
static const char *const systems[] = { "ras", "mce", "cxl", "memory_failure" };

bool ras_is_hardware(const char *system, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(systems); i++)
		if (!strcmp(system, systems[i]))
			return strcmp(system, "mce") || !strcmp(name, "mce_record");
	return false;
}

static bool names_hardware(const char *definition)
{
	bool result = false;

	for (size_t i = 0; i < ARRAY_SIZE(systems); i++) {
		char *start = xasprintf(" %s:", systems[i]);

		result |= !!strstr(definition, start);
		free(start);
	}
	return result;
}

/* By its format, since a source may have been given by number. */
static bool is_hardware_source(const struct source *source)
{
	struct trace_format format;
	bool result;

	if (!source_is_tracepoint(source) || !trace_format_load(&format, source))
		return false;
	result = ras_is_hardware(format.system, format.name);
	trace_format_free(&format);
	return result;
}

void ras_event_update(struct ras_event *entry)
{
	const struct recording *recording = &entry->recording;
	u32 i = entry->nr_tracepoints;

	entry->tracepoints = xextend(entry->tracepoints, &entry->nr_tracepoints, recording->nr_kinds,
				     sizeof(*entry->tracepoints));
	for (; i < recording->nr_kinds; i++) {
		const struct kind *kind = recording->kinds[i];

		if (is_hardware_source(kind->first))
			entry->tracepoints[i] = tracepoint_load(kind->first);
		if (!entry->tracepoints[i] && !kind->hidden)
			entry->is_mixed = true;
	}
}

static bool load_tracepoints(struct ras_event *entry)
{
	recording_load_sources(&entry->recording);
	ras_event_update(entry);
	for (u32 i = 0; i < entry->nr_tracepoints; i++)
		if (entry->tracepoints[i])
			return true;
	return false;
}

void ras_event_close(struct ras_event *entry)
{
	if (entry->renderer.recording)
		renderer_free(&entry->renderer);
	for (u32 i = 0; i < entry->nr_tracepoints; i++)
		tracepoint_free(entry->tracepoints[i]);
	free(entry->tracepoints);
	entry->tracepoints = NULL;
	entry->nr_tracepoints = 0;
	entry->is_mixed = false;
	entry->renderer.recording = NULL;
	recording_close(&entry->recording);
	entry->state = RAS_IGNORED;
}

/* Anyone may read a definition, so the events of no concern need cause no complaint. */
static void report_unreadable(struct ras_event *entry, int error)
{
	char *definition = read_attribute(entry, "definition");

	if (definition && names_hardware(definition)) {
		note("cannot open %s/%s: %s; the hardware errors in it are left out", EVENT_DEVICES,
		     entry->name, strerror(error));
		entry->is_unreadable = true;
	}
	free(definition);
}

/* Its errors are those of its event over again, and a reader would keep its place from the next. */
static bool is_snapshot(const struct ras_event *entry)
{
	char *live = read_attribute(entry, "snapshot_of");
	const bool result = live && *live && *live != '\n';

	free(live);
	return result;
}

/* A failure is not final: udev may be about to grant access. */
static void open_entry(struct ras_event *entry)
{
	if (is_snapshot(entry)) {
		entry->state = RAS_IGNORED;
		return;
	}
	if (!device_try_open(&entry->recording, entry->name)) {
		if (!entry->is_unreadable)
			report_unreadable(entry, errno);
		return;
	}
	entry->is_unreadable = false;
	if (entry->recording.info.mode == PERSISTENT_MODE_COUNT || !load_tracepoints(entry)) {
		ras_event_close(entry);
		return;
	}
	renderer_init(&entry->renderer, &entry->recording, true, true);
	entry->state = RAS_FOUND;
}

/* A change may give any event a source of ours. Reading this takes no hold on the event. */
static bool has_changed(struct ras_event *entry)
{
	char *definition = read_attribute(entry, "definition");
	const bool changed = definition && (!entry->definition || strcmp(definition, entry->definition));

	free(entry->definition);
	entry->definition = definition;
	return changed;
}

static bool is_open(const struct ras_event *entry)
{
	return entry->state == RAS_FOUND || entry->state == RAS_READING ||
	       entry->state == RAS_LEAVING;
}

static void mark_existing(struct ras_events *events, const struct dirent *file)
{
	struct ras_event **link = &events->first;

	while (*link && ((*link)->inode != file->d_ino || strcmp((*link)->name, file->d_name)))
		link = &(*link)->next;
	if (!*link) {
		*link = xcalloc(1, sizeof(**link));
		(*link)->name = xstrdup(file->d_name);
		(*link)->inode = file->d_ino;
	}
	(*link)->exists = true;
}

static void list_events(struct ras_events *events)
{
	struct dirent **files;
	int count = instances_scan(&files);

	for (int i = 0; i < count; i++) {
		mark_existing(events, files[i]);
		free(files[i]);
	}
	free(files);
}

static void forget(struct ras_event **link)
{
	struct ras_event *entry = *link;

	*link = entry->next;
	if (is_open(entry))
		ras_event_close(entry);
	free(entry->definition);
	free(entry->name);
	free(entry);
}

void ras_events_scan(struct ras_events *events)
{
	list_events(events);
	events->nr_open = 0;
	events->nr_unreadable = 0;
	for (struct ras_event **link = &events->first; *link;) {
		struct ras_event *entry = *link;

		if (!entry->exists && !is_open(entry)) {
			forget(link);
			continue;
		}
		if (!is_open(entry) && entry->state != RAS_RELEASED && has_changed(entry))
			entry->state = RAS_UNOPENED;
		if (entry->state == RAS_UNOPENED)
			open_entry(entry);
		entry->exists = false;
		events->nr_open += is_open(entry);
		events->nr_unreadable += entry->is_unreadable;
		link = &entry->next;
	}
}

static bool is_logger(const char *holder)
{
	size_t length = strlen(holder), wanted = strlen(" " RAS_COMM);

	return length > wanted && !strcmp(holder + length - wanted, " " RAS_COMM);
}

static u64 count_loggers(const struct ras_event *entry)
{
	char *holders = read_attribute(entry, "holders"), *rest = holders;
	const char *line;
	u64 count = 0;

	while ((line = next_line(&rest)))
		count += is_logger(line);
	free(holders);
	return count;
}

static bool attribute_is(const struct ras_event *entry, const char *file, u64 value)
{
	char *text = read_attribute(entry, file);
	bool result = text && strtoull(text, NULL, 10) == value;

	free(text);
	return result;
}

/* Whether only loggers keep it alive. They run for ever, so its name would never be free. */
static bool is_abandoned(const struct ras_event *entry)
{
	return attribute_is(entry, "detached", 0) &&
	       attribute_is(entry, "refcount", count_loggers(entry));
}

bool ras_events_review(struct ras_events *events, struct follower *follower)
{
	bool is_one_leaving = false;

	ras_events_scan(events);
	for (struct ras_event *entry = events->first; entry; entry = entry->next) {
		if (entry->state == RAS_FOUND) {
			follower_add(follower, &entry->recording);
			entry->state = RAS_READING;
		}
		if (!is_open(entry))
			continue;
		if (!is_abandoned(entry)) {
			entry->state = RAS_READING;
		} else if (entry->state == RAS_READING) {
			entry->state = RAS_LEAVING;
			is_one_leaving = true;
		} else {
			note("'%s' was released; it has been read to its end", entry->name);
			follower_remove(follower, &entry->recording);
			ras_event_close(entry);
			entry->state = RAS_RELEASED;
		}
	}
	return is_one_leaving;
}

void ras_events_free(struct ras_events *events)
{
	while (events->first)
		forget(&events->first);
}
