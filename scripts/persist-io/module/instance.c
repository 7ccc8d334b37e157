// SPDX-License-Identifier: GPL-2.0
/* Gathers what sysfs and the device say about an event. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "module/instance.h"
#include "recording/format.h"
#include "recording/timebase.h"

/* An event may go at any moment; its files then fail, which is no error. */
struct folder {
	const char *name;
	int fd;
	bool gone;
};

static char *read_text(struct folder *folder, const char *file)
{
	size_t length;
	char *text = read_file(folder->fd, file, &length);

	if (!text) {
		if (errno != ENOENT && errno != ENODEV)
			die("cannot read %s/%s/%s: %m", INSTANCES, folder->name, file);
		folder->gone = true;
		return xstrdup("");
	}
	if (length && text[length - 1] == '\n')
		text[length - 1] = '\0';
	return text;
}

static u64 read_number(struct folder *folder, const char *file)
{
	char *text = read_text(folder, file);
	u64 value = strtoull(text, NULL, 10);

	free(text);
	return value;
}

char *instance_unescape(char *text)
{
	char *to = text;

	for (const char *from = text; *from; to++) {
		if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
			*to = (from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0');
			from += 4;
		} else {
			*to = *from++;
		}
	}
	*to = '\0';
	return text;
}

static const char *next_word(char **line)
{
	return *line ? strsep(line, " ") : "";
}

/* KIND PID STATE COMM, where COMM may have blanks. */
static void parse_holders(struct instance *instance)
{
	char *text = instance->holders_text;
	char *line;

	while ((line = next_line(&text))) {
		struct holder holder;

		holder.kind = next_word(&line);
		holder.pid = strtoull(next_word(&line), NULL, 10);
		holder.alive = !strcmp(next_word(&line), "alive");
		holder.comm = line ? instance_unescape(line) : "";
		instance->holders = xreallocarray(instance->holders, instance->nr_holders + 1,
						  sizeof(holder));
		instance->holders[instance->nr_holders++] = holder;
	}
}

static void parse_cpus(struct instance *instance)
{
	char *at = instance->cpus;

	while (*at >= '0' && *at <= '9') {
		long first = strtol(at, &at, 10);
		long last = *at == '-' ? strtol(at + 1, &at, 10) : first;

		for (long cpu = first; cpu <= last; cpu++) {
			instance->cpu = xreallocarray(instance->cpu, instance->nr_cpus + 1,
						      sizeof(*instance->cpu));
			instance->cpu[instance->nr_cpus++] = cpu;
		}
		at += *at == ',';
	}
}

static void set_age(struct instance *instance, u64 now_boot, u64 now_real)
{
	instance->age = now_boot > instance->created ? now_boot - instance->created : 0;
	instance->created_real = now_real - instance->age;
}

/* The released module has none of these files. */
static void load_snapshot_files(struct instance *instance, struct folder *folder)
{
	char *latest;

	if (instance_is_adopted(instance) || instance_only_counts(instance))
		return;
	instance->snapshot_of = sysfs_line(folder->fd, "snapshot_of");
	if (!instance->snapshot_of || *instance->snapshot_of)
		return;
	free(instance->snapshot_of);
	instance->snapshot_of = NULL;
	instance->can_snapshot = true;
	instance->snapshots_missed = read_number(folder, "snapshots_missed");
	instance->snapshots_taken = read_number(folder, "snapshots_taken");
	if (!instance->snapshots_taken)
		return;
	latest = read_text(folder, "latest_snapshot");
	instance->latest_snapshot = snapshot_number(latest, instance->name);
	free(latest);
}

/* Without a trigger it may have been frozen by hand. After an upgrade, the files may be missing. */
static void load_freeze(struct instance *instance, struct folder *folder)
{
	u64 freezes;

	if (sysfs_number(folder->fd, "freezes", &freezes) && freezes &&
	    !freeze_load(&instance->freeze, folder->fd))
		folder->gone = true;
	instance->enabled &= !instance->freeze.frozen;
}

static void load_files(struct instance *instance, struct folder *folder)
{
	instance->id = read_number(folder, "id");
	instance->refcount = read_number(folder, "refcount");
	instance->holders_text = read_text(folder, "holders");
	instance->detached = read_number(folder, "detached");
	instance->enabled = read_number(folder, "enable");
	instance->origin = read_text(folder, "origin");
	instance->mode = read_text(folder, "mode");
	instance->definition = read_text(folder, "definition");
	instance->cpus = read_text(folder, "cpus");
	instance->lost_cpus = read_text(folder, "lost_cpus");
	instance->buffer_size = read_number(folder, "buffer_size");
	instance->memory = read_number(folder, "memory");
	/* The released module has no such file, and leaves out no task. */
	if (instance_is_adopted(instance) && !faccessat(folder->fd, "lost_tasks", F_OK, 0))
		instance->lost_tasks = read_number(folder, "lost_tasks");
	instance->created = read_number(folder, "created");
	instance->creator_pid = read_number(folder, "creator_pid");
	instance->creator_uid = read_number(folder, "creator_uid");
	instance->creator_comm = instance_unescape(read_text(folder, "creator_comm"));
	instance->creator_parent = instance_unescape(read_text(folder, "creator_parent"));
	instance->creator_command = read_file(folder->fd, "creator_command", NULL);
	if (instance->creator_command)
		*strchrnul(instance->creator_command, '\n') = '\0';
	sysfs_number(folder->fd, "untracked_waits", &instance->untracked_waits);
	load_snapshot_files(instance, folder);
	load_freeze(instance, folder);
	/* Last, to tell an event that has gone from a module that lacks a file. */
	instance->creator_loginuid = read_number(folder, "creator_loginuid");
	parse_holders(instance);
	parse_cpus(instance);
	set_age(instance, clock_now(CLOCK_BOOTTIME), clock_now(CLOCK_REALTIME));
}

static u64 add_count(struct source_count *count, const struct recording *recording, u32 source,
		     int cpu)
{
	struct persistent_source_info info;

	recording_count(recording, source, cpu, &info);
	count->total += info.count;
	count->time_enabled += info.time_enabled;
	count->time_running += info.time_running;
	return info.count;
}

/* In detail, the total is the sum of the parts, so that they agree on a busy event too. */
static void load_count(struct source_count *count, const struct instance *instance,
		       const struct recording *recording, const struct source *source, bool detail)
{
	if (!detail || !instance->nr_cpus) {
		add_count(count, recording, source->index, -1);
		return;
	}
	if (recording_is_adopted(recording) && source->cpu < 0) {
		count->follows_task = true;
		count->on_any_cpu += add_count(count, recording, source->index, -1);
		return;
	}
	if (!count->per_cpu)
		count->per_cpu = xcalloc(instance->nr_cpus, sizeof(*count->per_cpu));
	for (size_t i = 0; i < instance->nr_cpus; i++)
		if (source->cpu < 0 || source->cpu == instance->cpu[i])
			count->per_cpu[i] +=
				add_count(count, recording, source->index, instance->cpu[i]);
}

void activity_load_rings(struct activity *activity, const struct recording *recording)
{
	struct timebase base;

	activity->rings = xcalloc(recording->info.nr_rings, sizeof(*activity->rings));
	for (u32 i = 0; i < recording->info.nr_rings; i++) {
		struct persistent_ring_info *ring = &activity->rings[activity->nr_rings];

		if (!recording_ring(recording, i, PERSISTENT_RING_STATS, ring) ||
		    ring->format == PERSISTENT_FORMAT_SIDEBAND)
			continue;
		activity->nr_rings++;
		activity->records += ring->records;
		activity->lost = add_lost(activity->lost, ring->lost);
		activity->throttled += ring->throttled;
		if (!ring->last_time)
			continue;
		if (!activity->first_time || ring->first_time < activity->first_time)
			activity->first_time = ring->first_time;
		if (ring->last_time > activity->last_time)
			activity->last_time = ring->last_time;
	}
	timebase_init(&base, recording);
	activity->first_is_sure = timebase_real(&base, activity->first_time, &activity->first_real);
	activity->last_is_sure = timebase_real(&base, activity->last_time, &activity->last_real);
	if (recording->info.mode != PERSISTENT_MODE_COUNT)
		activity->clock = timebase_clock_name(&recording->info);
}

static bool is_clock(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE &&
	       (attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

static enum count_unit unit_of(const struct kind *kind)
{
	const u32 type = kind->attr.type;

	/* These tracepoints count for the time that they report. */
	if (is_clock(&kind->attr) || value_of(kind->name, "sched:sched_stat_"))
		return COUNTS_NANOSECONDS;
	if (type == PERF_TYPE_SOFTWARE || type == PERF_TYPE_TRACEPOINT ||
	    type == PERF_TYPE_BREAKPOINT)
		return COUNTS_HITS;
	return COUNTS_ITS_OWN;
}

/* perf record opens a task's event on each CPU, and it is idle on all but one at a time. */
static bool may_wait(const struct source *source)
{
	return source->attr.type != PERF_TYPE_SOFTWARE && !source_is_tracepoint(source) &&
	       (source->cpu < 0 || source->ring < 0);
}

static enum source_path path_of(const struct source *source)
{
	if (source->state & PERSISTENT_STATE_DIRECT)
		return PATH_DIRECT;
	return source_is_tracepoint(source) && !source_has_own_format(source) ? PATH_PERF : PATH_NONE;
}

static void load_counts(struct activity *activity, const struct instance *instance,
			const struct recording *recording, bool detail)
{
	activity->counts = xcalloc(recording->nr_kinds, sizeof(*activity->counts));
	for (u32 i = 0; i < recording->nr_kinds; i++) {
		const struct kind *kind = recording->kinds[i];
		struct source_count *count;

		if (kind->hidden)
			continue;
		count = &activity->counts[activity->nr_sources++];
		count->name = xstrdup(kind->name);
		count->unit = unit_of(kind);
		count->path = path_of(kind->first);
		count->is_clock = is_clock(&kind->attr);
		count->is_removed = kind->first->state & PERSISTENT_STATE_REMOVED;
		count->may_wait = may_wait(kind->first);
		for (const struct source *s = kind->first; s; s = s->next_of_kind)
			load_count(count, instance, recording, s, detail);
		activity->count += count->total;
	}
}

static void load_activity(struct instance *instance, struct recording *recording, bool detail)
{
	struct activity *activity = xcalloc(1, sizeof(*activity));

	activity_load_rings(activity, recording);
	if (detail)
		activity->history = history_measure(recording, activity->rings, activity->nr_rings,
						    instance->snapshot_of);
	recording_load_sources(recording);
	load_counts(activity, instance, recording, detail);
	instance->activity = activity;

	/* Our own clock may be shifted by a time namespace; the module's is not. */
	set_age(instance, recording->info.now_boot, recording->info.now_real);
}

bool instance_load(struct instance *instance, const char *name, bool detail)
{
	char *path = xasprintf(INSTANCES "/%s", name);
	struct folder folder = { .name = name, .fd = open(path, O_PATH | O_CLOEXEC) };
	struct recording recording;

	if (folder.fd < 0 && errno != ENOENT)
		die("cannot open %s: %m", path);
	free(path);
	if (folder.fd < 0)
		return false;

	/* The files come first, or we would find ourselves among the holders. */
	*instance = (struct instance){ .name = xstrdup(name) };
	load_files(instance, &folder);
	if (!folder.gone && device_try_open(&recording, name)) {
		folder.gone = recording.info.id != instance->id ||
			      recording.info.created != instance->created;
		if (!folder.gone)
			load_activity(instance, &recording, detail);
		recording_close(&recording);
	} else if (!folder.gone && !is_denied(errno)) {
		int error = errno;

		if (read_number(&folder, "refcount"))
			note("cannot open %s/%s: %s", EVENT_DEVICES, name, strerror(error));
		else
			folder.gone = true;
	}
	close(folder.fd);

	if (folder.gone)
		instance_free(instance);
	return !folder.gone;
}

static void free_activity(struct activity *activity)
{
	if (!activity)
		return;
	for (u32 i = 0; i < activity->nr_sources; i++) {
		free(activity->counts[i].name);
		free(activity->counts[i].per_cpu);
	}
	free(activity->counts);
	free(activity->rings);
	free(activity);
}

void instance_free(struct instance *instance)
{
	free_activity(instance->activity);
	free(instance->name);
	free(instance->origin);
	free(instance->mode);
	free(instance->definition);
	free(instance->cpus);
	free(instance->lost_cpus);
	free(instance->creator_comm);
	free(instance->creator_parent);
	free(instance->creator_command);
	free(instance->snapshot_of);
	free(instance->saved_user);
	free(instance->saved_login_user);
	free(instance->parent_definition);
	free(instance->snapshots.each);
	free(instance->cpu);
	free(instance->holders_text);
	free(instance->holders);
}

char *instance_definition(const char *name)
{
	char *path = xasprintf(INSTANCES "/%s/definition", name);
	char *text = read_file(AT_FDCWD, path, NULL);

	if (text)
		*strchrnul(text, '\n') = '\0';
	free(path);
	return text;
}

const char *instance_state(const struct instance *instance)
{
	if (instance->snapshot_of)
		return "snapshot";
	if (instance->freeze.frozen)
		return "frozen";
	if (!instance->enabled)
		return "stopped";
	return instance_only_counts(instance) ? "counting" : "recording";
}

static int is_event(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

int instances_scan(struct dirent ***entries)
{
	int found = scandir(INSTANCES, entries, is_event, versionsort);

	if (found >= 0)
		return found;
	/* Without the module there are no events. */
	if (errno != ENOENT)
		die("cannot list %s: %m", INSTANCES);
	*entries = NULL;
	return 0;
}

void instances_scan_free(struct dirent **entries, int count)
{
	for (int i = 0; i < count; i++)
		free(entries[i]);
	free(entries);
}

void instance_find_snapshots(struct instance *instance, struct dirent *const *entries, int count)
{
	if (instance->snapshots_taken)
		instance->snapshots = snapshots_find(instance->name, entries, count);
}

const struct snapshot *instance_latest_snapshot(const struct instance *instance)
{
	for (size_t i = 0; i < instance->snapshots.count; i++)
		if (instance->snapshots.each[i].number == instance->latest_snapshot)
			return &instance->snapshots.each[i];
	return NULL;
}
