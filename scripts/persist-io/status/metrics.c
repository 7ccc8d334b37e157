// SPDX-License-Identifier: GPL-2.0
/* The events' counts, losses and states for Prometheus. */
#include <dirent.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "create/family.h"
#include "machine/cpulist.h"
#include "machine/host.h"
#include "status/metrics_boots.h"
#include "status/metrics_text.h"
#include "status/status.h"

/* What goes into the series of one CPU. An adopted event may have many counters or rings there. */
struct sums {
	bool exists;
	u64 count;
	u64 enabled;
	u64 running;
	double missed;		/* an estimate of what happened while it waited for a counter */
	u64 records;
	u64 lost;		/* or PERSISTENT_UNKNOWN */
	u64 throttled;
};

/* Sums by CPU, from -1 for what follows a task. */
struct tally {
	struct sums *places;
	int end;
};

struct exporter {
	struct metrics metrics;
	struct buf labels;
	struct cpulist *online;
	struct dirent **events;
	int nr_events;
	bool was_denied;
};

static struct sums *sums_of(struct tally *tally, int cpu)
{
	if (cpu + 1 >= tally->end) {
		tally->places = xreallocarray(tally->places, cpu + 2, sizeof(*tally->places));
		while (tally->end < cpu + 2)
			tally->places[tally->end++] = (struct sums){};
	}
	tally->places[cpu + 1].exists = true;
	return &tally->places[cpu + 1];
}

static void put(struct exporter *exporter, enum metric metric, u64 value)
{
	metrics_add(&exporter->metrics, metric, &exporter->labels, value);
}

/* Replaces the labels that follow the first @kept bytes. */
static void relabel(struct exporter *exporter, size_t kept, const char *name, const char *value)
{
	exporter->labels.length = kept;
	metrics_label(&exporter->labels, name, value);
}

static void label_cpu(struct exporter *exporter, size_t kept, int cpu)
{
	char number[16];

	snprintf(number, sizeof(number), "%d", cpu);
	relabel(exporter, kept, "cpu", cpu < 0 ? "any" : number);
}

static void read_counter(struct tally *tally, const struct exporter *exporter,
			 const struct recording *recording, const struct source *source, int cpu)
{
	struct persistent_source_info info;
	struct sums *sums;

	recording_count(recording, source->index, cpu, &info);

	/* A virtual machine may have hundreds of CPUs that never come online. */
	if (cpu >= 0 && !exporter->online->has[cpu] && !info.time_enabled && !info.count)
		return;
	sums = sums_of(tally, cpu);
	sums->count += info.count;
	sums->enabled += info.time_enabled;
	sums->running += info.time_running;
	if (info.time_running && info.time_running < info.time_enabled)
		sums->missed += (double)info.count * (info.time_enabled - info.time_running) /
				info.time_running;
}

/* A scaled count falls when its estimate does, which Prometheus would take for a counter's reset. */
static void put_count(struct exporter *exporter, const struct source_count *about,
		      const struct sums *sums)
{
	put(exporter, about->is_clock ? METRIC_CLOCK : METRIC_COUNT, sums->count);
	if (!about->may_wait)
		return;
	put(exporter, METRIC_ENABLED, sums->enabled);
	put(exporter, METRIC_RUNNING, sums->running);
	if ((sums->running || !sums->enabled) && sums->count + sums->missed < (double)UINT64_MAX)
		put(exporter, METRIC_SCALED, sums->count + (u64)sums->missed);
}

static void put_source(struct exporter *exporter, const struct instance *instance,
		       const struct recording *recording, const struct kind *kind,
		       const struct source_count *about)
{
	size_t kept = exporter->labels.length;
	struct tally tally = {};

	for (const struct source *source = kind->first; source; source = source->next_of_kind) {
		if (recording_is_adopted(recording))
			read_counter(&tally, exporter, recording, source, source->cpu);
		else
			for (size_t i = 0; i < instance->nr_cpus; i++)
				read_counter(&tally, exporter, recording, source, instance->cpu[i]);
	}
	for (int i = 0; i < tally.end; i++) {
		if (!tally.places[i].exists)
			continue;
		label_cpu(exporter, kept, i - 1);
		put_count(exporter, about, &tally.places[i]);
	}
	free(tally.places);
}

static bool is_among(const char *name, char *const *names, u32 count)
{
	for (u32 i = 0; i < count; i++)
		if (!strcmp(name, names[i]))
			return true;
	return false;
}

/*
 * An adopted event may have one name for unlike sources, whose sum would count things
 * twice. So may one in which a change has given a probe other arguments.
 */
static char *unique_name(const char *name, char *const *taken, u32 count)
{
	char *unique = xstrdup(name);

	for (u32 number = 2; is_among(unique, taken, count); number++) {
		free(unique);
		unique = xasprintf("%s#%u", name, number);
	}
	return unique;
}

static void put_sources(struct exporter *exporter, const struct instance *instance,
			struct recording *recording)
{
	const struct activity *activity = instance->activity;
	char **names = xcalloc(activity->nr_sources, sizeof(*names));
	size_t kept = exporter->labels.length;
	u32 count = 0;

	recording_load_sources(recording);
	for (u32 i = 0; i < recording->nr_kinds && count < activity->nr_sources; i++) {
		if (recording->kinds[i]->hidden)
			continue;
		names[count] = unique_name(recording->kinds[i]->name, names, count);
		relabel(exporter, kept, "source", names[count]);
		put_source(exporter, instance, recording, recording->kinds[i],
			   &activity->counts[count++]);
	}
	exporter->labels.length = kept;
	while (count)
		free(names[--count]);
	free(names);
}

static void put_rings(struct exporter *exporter, const struct instance *instance)
{
	const struct activity *activity = instance->activity;
	size_t kept = exporter->labels.length;
	struct tally tally = {};

	put(exporter, METRIC_LOSS_UNKNOWN, activity->lost == PERSISTENT_UNKNOWN);
	for (u32 i = 0; i < activity->nr_rings; i++) {
		const struct persistent_ring_info *ring = &activity->rings[i];
		struct sums *sums = sums_of(&tally, ring->cpu);

		sums->records += ring->records;
		sums->lost = add_lost(sums->lost, ring->lost);
		sums->throttled += ring->throttled;
	}
	for (int i = 0; i < tally.end; i++) {
		const struct sums *sums = &tally.places[i];

		if (!sums->exists)
			continue;
		label_cpu(exporter, kept, i - 1);
		put(exporter, METRIC_RECORDS, sums->records);
		if (sums->lost != PERSISTENT_UNKNOWN)
			put(exporter, METRIC_LOST, sums->lost);
		/* perf's own rings forget a throttling with its record, so that number can fall. */
		if (!instance_is_adopted(instance))
			put(exporter, METRIC_THROTTLES, sums->throttled);
	}
	exporter->labels.length = kept;
	free(tally.places);
}

static u64 count_cpus(const char *text)
{
	struct cpulist *list = cpulist_parse(text);
	u64 count = 0;

	for (int cpu = 0; list && cpu < CPULIST_MAX; cpu++)
		count += list->has[cpu];
	free(list);
	return count;
}

/* Whole seconds, or it would change with each reading of the clocks. */
static void put_wall_time(struct exporter *exporter, enum metric metric, u64 time)
{
	put(exporter, metric, time - time % NSEC_PER_SEC);
}

static void put_snapshots(struct exporter *exporter, const struct instance *instance)
{
	const struct snapshot *latest = instance_latest_snapshot(instance);

	put(exporter, METRIC_SNAPSHOTS, instance->snapshots.count);
	put(exporter, METRIC_SNAPSHOTS_TAKEN, instance->snapshots_taken);
	put(exporter, METRIC_SNAPSHOTS_MISSED, instance->snapshots_missed);
	if (latest)
		put_wall_time(exporter, METRIC_SNAPSHOT_TIME,
			      instance_boot_real(instance) + latest->cause.time);
}

static void put_state(struct exporter *exporter, const struct instance *instance)
{
	static const char *const states[] = { "recording", "counting", "stopped", "frozen" };
	size_t kept = exporter->labels.length;

	put_wall_time(exporter, METRIC_CREATION_TIME, instance->created_real);
	put(exporter, METRIC_MEMORY, instance->memory);
	put(exporter, METRIC_FREEZES, instance->freeze.count);
	if (instance->can_snapshot)
		put_snapshots(exporter, instance);
	if (!instance_is_adopted(instance))
		put(exporter, METRIC_UNTRACKED_WAITS, instance->untracked_waits);
	put(exporter, METRIC_LOST_CPUS, count_cpus(instance->lost_cpus));
	if (instance_is_adopted(instance))
		put(exporter, METRIC_LOST_TASKS, instance->lost_tasks);
	put(exporter, METRIC_READABLE, !!instance->activity);

	metrics_label(&exporter->labels, "mode", instance->mode);
	metrics_label(&exporter->labels, "origin", instance->origin);
	put(exporter, METRIC_INFO, 1);
	for (size_t i = 0; i < ARRAY_SIZE(states); i++) {
		relabel(exporter, kept, "state", states[i]);
		put(exporter, METRIC_STATE, !strcmp(states[i], instance_state(instance)));
	}
	exporter->labels.length = kept;
}

/* Returns false if the event has gone since it was loaded, perhaps for another of its name. */
static bool open_again(struct recording *recording, const struct instance *instance)
{
	if (!device_try_open(recording, instance->name)) {
		if (errno != ENOENT && errno != ENODEV && errno != ENXIO)
			die("cannot open %s/%s: %m", EVENT_DEVICES, instance->name);
		return false;
	}
	if (recording->info.id == instance->id && recording->info.created == instance->created)
		return true;
	recording_close(recording);
	return false;
}

static void put_event(struct exporter *exporter, const char *name, bool was_named)
{
	struct instance instance;
	struct recording recording;

	/*
	 * A sum would count its records twice, and each new name would be new series.
	 * It is not even opened, since a newer one could not take its place meanwhile.
	 */
	if (is_snapshot(name)) {
		if (was_named)
			note("'%s' is left out, since it is a snapshot; its event has the series", name);
		return;
	}
	if (!instance_load(&instance, name, false))
		return;
	instance_find_snapshots(&instance, exporter->events, exporter->nr_events);
	relabel(exporter, 0, "event", name);
	if (!instance.activity) {
		put_state(exporter, &instance);
		exporter->was_denied = true;
	} else if (open_again(&recording, &instance)) {
		put_state(exporter, &instance);
		put_sources(exporter, &instance, &recording);
		if (recording.info.mode != PERSISTENT_MODE_COUNT)
			put_rings(exporter, &instance);
		recording_close(&recording);
	}
	instance_free(&instance);
}

static void put_all(struct exporter *exporter)
{
	struct dirent *const *entries = exporter->events;

	/* One that was made anew during the listing may be in it twice. */
	for (int i = 0; i < exporter->nr_events; i++)
		if (!i || strcmp(entries[i]->d_name, entries[i - 1]->d_name))
			put_event(exporter, entries[i]->d_name, false);
}

bool metrics_export(const struct outfile *file, const char *const *names, int count)
{
	struct exporter exporter = { .online = host_cpus("online") };

	exporter.nr_events = instances_scan(&exporter.events);
	metrics_add(&exporter.metrics, METRIC_MODULE_LOADED, NULL, !access(INSTANCES, F_OK));
	/* With names it may be one of several files, which must not repeat a series. */
	if (!count) {
		metrics_add_boots(&exporter.metrics);
		put_all(&exporter);
	}
	for (int i = 0; i < count; i++)
		put_event(&exporter, names[i], true);
	metrics_finish(&exporter.metrics, file);

	buf_free(&exporter.labels);
	instances_scan_free(exporter.events, exporter.nr_events);
	free(exporter.online);
	return !exporter.was_denied;
}
