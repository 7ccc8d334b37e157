/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_MODULE_INSTANCE_H
#define PERSIST_IO_MODULE_INSTANCE_H

#include "base/buf.h"
#include "definition/definition.h"
#include "module/device.h"
#include "module/history.h"
#include "module/snapshots.h"
#include "saved/saved.h"

#define NO_LOGINUID 4294967295U

/* A reference other than that of "detached". */
struct holder {
	const char *kind;
	const char *comm;
	u64 pid;
	bool alive;
};

enum count_unit {
	COUNTS_HITS,
	COUNTS_NANOSECONDS,
	COUNTS_ITS_OWN,		/* cycles, or whatever else a PMU counts */
};

/* How a tracepoint's hits reach the module. Saved files hold these numbers. */
enum source_path {
	PATH_NONE,		/* it is no tracepoint of the kernel's, or the file does not say */
	PATH_PERF,
	PATH_DIRECT,
};

struct source_count {
	char *name;
	enum count_unit unit;
	enum source_path path;
	bool is_clock;		/* cpu-clock or task-clock */
	bool is_removed;	/* by a change; its count and its records remain */
	bool may_wait;		/* for a hardware counter, if its two times differ */
	bool follows_task;	/* it has a part that is on no one CPU: @on_any_cpu */
	u64 on_any_cpu;
	u64 total;
	u64 time_enabled;
	u64 time_running;
	u64 *per_cpu;		/* in the order of the instance's cpu[]; or NULL */
};

/* What only the device tells. */
struct activity {
	struct source_count *counts;
	u32 nr_sources;
	struct persistent_ring_info *rings;
	u32 nr_rings;

	u64 count;
	u64 records;
	u64 lost;		/* or PERSISTENT_UNKNOWN */
	u64 throttled;
	u64 first_time;		/* both 0 if there are no records */
	u64 last_time;
	u64 first_real;
	u64 last_real;
	bool first_is_sure;	/* or else its wall-clock time is the latest possible */
	bool last_is_sure;
	const char *clock;
	struct history history;	/* only in detail */
};

/* One event as it was at one moment. This holds no reference to it. */
struct instance {
	char *name;
	char *origin;
	char *mode;
	char *definition;
	char *cpus;
	char *lost_cpus;
	char *creator_comm;
	char *creator_parent;
	char *creator_command;	/* as sysfs has it; NULL if this user may not read it */
	char *snapshot_of;	/* NULL unless it is a snapshot */
	u64 id;
	u64 refcount;
	u64 enabled;
	u64 detached;
	u64 buffer_size;
	u64 memory;
	u64 lost_tasks;
	u64 created;
	u64 creator_pid;
	u64 creator_uid;
	u64 creator_loginuid;	/* or NO_LOGINUID */
	u64 created_real;
	u64 age;
	struct freeze freeze;

	bool can_snapshot;	/* the rest of these are 0 otherwise */
	u64 untracked_waits;
	u64 snapshots_taken;
	u64 snapshots_missed;
	u32 latest_snapshot;	/* its number */
	struct snapshots snapshots;	/* after instance_find_snapshots() */

	int *cpu;		/* @cpus, spelled out */
	size_t nr_cpus;
	char *holders_text;	/* what @holders point into */
	struct holder *holders;
	size_t nr_holders;
	struct activity *activity;	/* NULL if this user may not open the device */

	/* Only of one that a dump has kept, of which this machine can tell nothing. */
	const struct saved_event *saved;
	char *saved_user;
	char *saved_login_user;
	char *parent_definition;	/* of a snapshot's event */
};

/* Returns false if there is no such event. @detail asks for the counts of each CPU. */
bool instance_load(struct instance *instance, const char *name, bool detail);
void instance_free(struct instance *instance);

/* Fills in the rings, their totals and their times. */
void activity_load_rings(struct activity *activity, const struct recording *recording);

/* As the module prints it, to be freed; or NULL if there is no such event. */
char *instance_definition(const char *name);

struct dirent;

/* Lists the events in order of name, and returns how many. Free each entry, and the array. */
int instances_scan(struct dirent ***entries);
void instances_scan_free(struct dirent **entries, int count);

/* A step of its own, so that one scan can serve many events. */
void instance_find_snapshots(struct instance *instance, struct dirent *const *entries, int count);

/* The newest that was taken, or NULL if that has gone. */
const struct snapshot *instance_latest_snapshot(const struct instance *instance);

/* Undoes the module's \ooo escapes, in place. */
char *instance_unescape(char *text);

/* "recording", "counting", "stopped", "frozen" or "snapshot". */
const char *instance_state(const struct instance *instance);

static inline bool instance_only_counts(const struct instance *instance)
{
	return !strcmp(instance->mode, "count");
}

static inline bool instance_is_adopted(const struct instance *instance)
{
	return !strcmp(instance->origin, "process");
}

static inline bool instance_has_trigger(const struct instance *instance)
{
	return shown_has_trigger(instance->definition);
}

static inline bool instance_is_armed(const struct instance *instance)
{
	return instance->enabled && instance_has_trigger(instance);
}

/* The wall-clock time at which CLOCK_BOOTTIME was 0. */
static inline u64 instance_boot_real(const struct instance *instance)
{
	return instance->created_real - instance->created;
}

#endif
