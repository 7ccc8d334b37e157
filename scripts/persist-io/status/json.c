// SPDX-License-Identifier: GPL-2.0
/* An event as a JSON object. Scripts rely on these keys: add, but never rename. */
#include <stdlib.h>

#include "status/creator.h"
#include "status/scope.h"
#include "status/status.h"

static void add_holders(struct json *json, const struct instance *instance)
{
	json_array(json, "holders");
	for (size_t i = 0; i < instance->nr_holders; i++) {
		const struct holder *holder = &instance->holders[i];

		json_object(json, NULL);
		json_string(json, "kind", holder->kind);
		json_number(json, "pid", holder->pid);
		json_string(json, "comm", holder->comm);
		json_bool(json, "alive", holder->alive);
		json_end_object(json);
	}
	json_end_array(json);
}

static void add_triggers(struct json *json, const char *key, const struct definition *def,
			 enum use use)
{
	json_array(json, key);
	for (size_t i = 0; i < def->nr_mentions; i++)
		if (mention_use(&def->mentions[i]) == use)
			json_string(json, NULL, word_value(def->mentions[i].trigger));
	json_end_array(json);
}

static void add_cause(struct json *json, const struct instance *instance, const struct freeze *cause)
{
	json_number(json, "time", cause->time);
	json_number(json, "wall_time", instance_boot_real(instance) + cause->time);
	json_string(json, "source", cause->source);
	json_number(json, "cpu", cause->cpu);
}

static void add_freeze(struct json *json, const struct instance *instance)
{
	const struct freeze *freeze = &instance->freeze;
	struct definition def;

	definition_parse(&def, instance->definition, AS_SHOWN);
	add_triggers(json, "freeze_on", &def, USE_FREEZE);
	add_triggers(json, "snapshot_on", &def, USE_SNAPSHOT);
	if (def.given[KEY_AFTER])
		keywords[KEY_AFTER].settle(&def, word_value(def.given[KEY_AFTER]));
	json_known(json, "after", def.after, def.after);
	definition_free(&def);
	json_bool(json, "armed", instance_is_armed(instance));
	json_bool(json, "frozen", freeze->frozen);
	json_number(json, "freezes", freeze->count);
	if (!freeze->count) {
		json_null(json, "last_freeze");
		return;
	}
	json_object(json, "last_freeze");
	add_cause(json, instance, freeze);
	json_end_object(json);
}

static void add_snapshots(struct json *json, const struct instance *instance)
{
	json_string(json, "snapshot_of", instance->snapshot_of);
	json_number(json, "snapshots_taken", instance->snapshots_taken);
	json_number(json, "snapshots_missed", instance->snapshots_missed);
	json_array(json, "snapshots");
	for (size_t i = 0; i < instance->snapshots.count; i++) {
		json_object(json, NULL);
		json_string(json, "name", instance->snapshots.each[i].name);
		add_cause(json, instance, &instance->snapshots.each[i].cause);
		json_end_object(json);
	}
	json_end_array(json);
	json_number(json, "untracked_waits", instance->untracked_waits);
}

static void add_creator(struct json *json, const struct instance *instance)
{
	char *command = creator_command(instance);

	json_object(json, "creator");
	json_number(json, "pid", instance->creator_pid);
	json_number(json, "uid", instance->creator_uid);
	json_string(json, "user", user_name(instance, instance->creator_uid));
	json_string(json, "comm", instance->creator_comm);
	json_string(json, "parent", instance->creator_parent);
	json_known(json, "loginuid", instance->creator_loginuid,
		   instance->creator_loginuid != NO_LOGINUID);
	json_string(json, "login_user", user_name(instance, instance->creator_loginuid));
	json_string(json, "command", command);
	json_end_object(json);
	free(command);
}

static void add_scope(struct json *json, const struct instance *instance)
{
	static const char *const uses[] = {
		[USE_RECORD] = "record",
		[USE_FREEZE] = "freeze",
		[USE_SNAPSHOT] = "snapshot",
	};
	struct scope scope;

	scope_load(&scope, instance->definition);
	json_array(json, "filters");
	for (size_t i = 0; i < scope.nr_filters; i++) {
		json_object(json, NULL);
		json_string(json, "source", scope.filters[i].source);
		json_bool(json, "trigger", scope.filters[i].use != USE_RECORD);
		json_string(json, "use", uses[scope.filters[i].use]);
		json_string(json, "filter", scope.filters[i].expression);
		json_end_object(json);
	}
	json_end_array(json);
	json_string(json, "cgroup", scope.cgroup);
	json_known(json, "pid", scope.pid, scope.pid);
	scope_free(&scope);
}

static void add_records(struct json *json, const struct activity *activity)
{
	static const struct activity none;
	const struct activity *totals = activity ? activity : &none;
	bool has_span = totals->last_time;

	json_known(json, "records", totals->records, activity);
	json_known(json, "lost", totals->lost, activity && totals->lost != PERSISTENT_UNKNOWN);
	json_known(json, "throttled", totals->throttled, activity);
	json_known(json, "first_time", totals->first_time, has_span);
	json_known(json, "last_time", totals->last_time, has_span);
	json_known(json, "first_wall_time", totals->first_real, has_span && totals->first_is_sure);
	json_known(json, "last_wall_time", totals->last_real, has_span && totals->last_is_sure);
	json_string(json, "clock", totals->clock);
}

static void add_source(struct json *json, const struct instance *instance,
		       const struct source_count *count)
{
	static const char *const units[] = {
		[COUNTS_HITS] = "hits",
		[COUNTS_NANOSECONDS] = "nanoseconds",
		[COUNTS_ITS_OWN] = NULL,
	};
	static const char *const paths[] = { [PATH_PERF] = "perf", [PATH_DIRECT] = "direct" };

	json_string(json, "name", count->name);
	json_bool(json, "removed", count->is_removed);
	json_string(json, "path", paths[count->path]);
	json_number(json, "count", count->total);
	json_string(json, "unit", units[count->unit]);
	json_number(json, "time_enabled", count->time_enabled);
	json_number(json, "time_running", count->time_running);
	json_array(json, "per_cpu");
	for (size_t i = 0; count->per_cpu && i < instance->nr_cpus; i++) {
		json_object(json, NULL);
		json_number(json, "cpu", instance->cpu[i]);
		json_number(json, "count", count->per_cpu[i]);
		json_end_object(json);
	}
	if (count->follows_task) {
		json_object(json, NULL);
		json_null(json, "cpu");
		json_number(json, "count", count->on_any_cpu);
		json_end_object(json);
	}
	json_end_array(json);
}

static void add_ring(struct json *json, const struct persistent_ring_info *ring)
{
	json_known(json, "cpu", ring->cpu, ring->cpu >= 0);
	json_number(json, "records", ring->records);
	json_known(json, "lost", ring->lost, ring->lost != PERSISTENT_UNKNOWN);
	json_number(json, "throttled", ring->throttled);
	json_known(json, "first_time", ring->first_time, ring->last_time);
	json_known(json, "last_time", ring->last_time, ring->last_time);
}

static void add_rings(struct json *json, const struct activity *activity)
{
	json_array(json, "rings");
	for (u32 i = 0; i < activity->nr_rings; i++) {
		json_object(json, NULL);
		add_ring(json, &activity->rings[i]);
		json_end_object(json);
	}
	json_end_array(json);
}

static void add_saved(struct json *json, const struct instance *instance)
{
	const struct saved_event *saved = instance->saved;

	json_object(json, "saved");
	json_known(json, "wall_time", saved->saved, saved->saved);
	json_string(json, "host", saved->facts->hostname);
	json_string(json, "kernel", saved->facts->release);
	json_string(json, "arch", saved->facts->arch);
	json_number(json, "files", saved->nr_files);
	json_number(json, "restarts", saved->nr_restarts);
	json_bool(json, "partial", saved->is_partial);
	json_string(json, "parent_definition", instance->parent_definition);
	json_end_object(json);
}

void instance_brief_json(struct json *json, const struct instance *instance)
{
	const struct activity *activity = instance->activity;

	json_object(json, NULL);
	json_string(json, "name", instance->name);
	add_records(json, activity);
	json_array(json, "sources");
	for (u32 i = 0; i < activity->nr_sources; i++) {
		json_object(json, NULL);
		json_string(json, "name", activity->counts[i].name);
		json_end_object(json);
	}
	json_end_array(json);
	add_rings(json, activity);
	add_saved(json, instance);
	json_end_object(json);
}

static void add_detail(struct json *json, const struct instance *instance)
{
	const struct activity *activity = instance->activity;
	const struct history history = activity ? activity->history : (struct history){};

	json_known(json, "history", history.held, history.held);
	json_known(json, "byte_rate", history.rate, history.rate);
	json_known(json, "minute_size", history.minute_size, history.minute_size);
	if (!activity) {
		json_null(json, "sources");
		json_null(json, "rings");
		return;
	}
	json_array(json, "sources");
	for (u32 i = 0; i < activity->nr_sources; i++) {
		json_object(json, NULL);
		add_source(json, instance, &activity->counts[i]);
		json_end_object(json);
	}
	json_end_array(json);
	add_rings(json, activity);
}

void instance_json(struct json *json, const struct instance *instance, bool detail)
{
	json_object(json, NULL);
	json_string(json, "name", instance->name);
	json_number(json, "id", instance->id);
	json_string(json, "origin", instance->origin);
	json_string(json, "definition", instance->definition);
	json_string(json, "mode", instance->mode);
	json_bool(json, "enabled", instance->enabled);
	json_bool(json, "detached", instance->detached);
	json_number(json, "refcount", instance->refcount);
	add_holders(json, instance);
	json_number(json, "created", instance->created);
	json_number(json, "created_wall_time", instance->created_real);
	add_creator(json, instance);
	json_string(json, "cpus", instance->cpus);
	json_string(json, "lost_cpus", instance->lost_cpus);
	json_number(json, "lost_tasks", instance->lost_tasks);
	json_number(json, "buffer_size", instance->buffer_size);
	json_number(json, "memory", instance->memory);
	json_bool(json, "survives", shown_survives(instance->definition));
	add_scope(json, instance);
	add_freeze(json, instance);
	add_snapshots(json, instance);
	json_known(json, "count", instance->activity ? instance->activity->count : 0, instance->activity);
	add_records(json, instance->activity);
	if (detail)
		add_detail(json, instance);
	if (instance->saved)
		add_saved(json, instance);
	json_end_object(json);
}
