// SPDX-License-Identifier: GPL-2.0
/* An event as a JSON object. Scripts rely on these keys: add, but never rename. */
#include <stdlib.h>

#include "base/escape.h"
#include "module/instance.h"

static void add_key(struct buf *out, const char *key)
{
	if (out->data[out->length - 1] != '{')
		buf_char(out, ',');
	json_string(out, key);
	buf_char(out, ':');
}

static void add_string(struct buf *out, const char *key, const char *value)
{
	add_key(out, key);
	json_string(out, value);
}

static void add_known(struct buf *out, const char *key, u64 value, bool known)
{
	add_key(out, key);
	json_number(out, "", value, known);
}

static void add_number(struct buf *out, const char *key, u64 value)
{
	add_known(out, key, value, true);
}

static void add_bool(struct buf *out, const char *key, bool value)
{
	add_key(out, key);
	buf_str(out, value ? "true" : "false");
}

static void add_holders(struct buf *out, const struct instance *instance)
{
	add_key(out, "holders");
	buf_char(out, '[');
	for (size_t i = 0; i < instance->nr_holders; i++) {
		const struct holder *holder = &instance->holders[i];

		buf_str(out, i ? ",{" : "{");
		add_string(out, "kind", holder->kind);
		add_number(out, "pid", holder->pid);
		add_string(out, "comm", holder->comm);
		add_bool(out, "alive", holder->alive);
		buf_char(out, '}');
	}
	buf_char(out, ']');
}

static void add_freeze(struct buf *out, const struct instance *instance)
{
	const struct freeze *freeze = &instance->freeze;
	const char *rest = instance->definition;
	char *trigger;

	add_key(out, "freeze_on");
	buf_char(out, '[');
	for (int i = 0; (trigger = next_trigger(&rest)); i++) {
		buf_str(out, i ? "," : "");
		json_string(out, trigger);
		free(trigger);
	}
	buf_char(out, ']');
	add_bool(out, "armed", instance_is_armed(instance));
	add_bool(out, "frozen", freeze->frozen);
	add_number(out, "freezes", freeze->count);
	add_key(out, "last_freeze");
	if (!freeze->count) {
		buf_str(out, "null");
		return;
	}
	buf_char(out, '{');
	add_number(out, "time", freeze->time);
	add_number(out, "wall_time", instance_boot_real(instance) + freeze->time);
	add_string(out, "source", freeze->source);
	add_number(out, "cpu", freeze->cpu);
	buf_char(out, '}');
}

static void add_totals(struct buf *out, const struct activity *activity)
{
	static const struct activity none;
	const struct activity *totals = activity ? activity : &none;
	bool has_span = totals->last_time;

	add_known(out, "count", totals->count, activity);
	add_known(out, "records", totals->records, activity);
	add_known(out, "lost", totals->lost, activity && totals->lost != PERSISTENT_UNKNOWN);
	add_known(out, "throttled", totals->throttled, activity);
	add_known(out, "first_time", totals->first_time, has_span);
	add_known(out, "last_time", totals->last_time, has_span);
	add_known(out, "first_wall_time", totals->first_real, has_span && totals->first_is_sure);
	add_known(out, "last_wall_time", totals->last_real, has_span && totals->last_is_sure);
	add_string(out, "clock", totals->clock);
}

static void add_source(struct buf *out, const struct instance *instance,
		       const struct source_count *count)
{
	add_string(out, "name", count->name);
	add_number(out, "count", count->total);
	add_number(out, "time_enabled", count->time_enabled);
	add_number(out, "time_running", count->time_running);
	add_key(out, "per_cpu");
	buf_char(out, '[');
	for (size_t i = 0; count->per_cpu && i < instance->nr_cpus; i++) {
		buf_str(out, i ? ",{" : "{");
		add_number(out, "cpu", instance->cpu[i]);
		add_number(out, "count", count->per_cpu[i]);
		buf_char(out, '}');
	}
	if (count->follows_task) {
		buf_str(out, count->per_cpu ? ",{" : "{");
		add_known(out, "cpu", 0, false);
		add_number(out, "count", count->on_any_cpu);
		buf_char(out, '}');
	}
	buf_char(out, ']');
}

static void add_ring(struct buf *out, const struct persistent_ring_info *ring)
{
	add_known(out, "cpu", ring->cpu, ring->cpu >= 0);
	add_number(out, "records", ring->records);
	add_known(out, "lost", ring->lost, ring->lost != PERSISTENT_UNKNOWN);
	add_number(out, "throttled", ring->throttled);
	add_known(out, "first_time", ring->first_time, ring->last_time);
	add_known(out, "last_time", ring->last_time, ring->last_time);
}

static void add_detail(struct buf *out, const struct instance *instance)
{
	const struct activity *activity = instance->activity;

	if (!activity) {
		buf_str(out, ",\"sources\":null,\"rings\":null");
		return;
	}
	buf_str(out, ",\"sources\":[");
	for (u32 i = 0; i < activity->nr_sources; i++) {
		buf_str(out, i ? ",{" : "{");
		add_source(out, instance, &activity->counts[i]);
		buf_char(out, '}');
	}
	buf_str(out, "],\"rings\":[");
	for (u32 i = 0; i < activity->nr_rings; i++) {
		buf_str(out, i ? ",{" : "{");
		add_ring(out, &activity->rings[i]);
		buf_char(out, '}');
	}
	buf_char(out, ']');
}

void instance_json(struct buf *out, const struct instance *instance, bool detail)
{
	buf_char(out, '{');
	add_string(out, "name", instance->name);
	add_number(out, "id", instance->id);
	add_string(out, "origin", instance->origin);
	add_string(out, "definition", instance->definition);
	add_string(out, "mode", instance->mode);
	add_bool(out, "enabled", instance->enabled);
	add_bool(out, "detached", instance->detached);
	add_number(out, "refcount", instance->refcount);
	add_holders(out, instance);
	add_number(out, "created", instance->created);
	add_number(out, "created_wall_time", instance->created_real);
	buf_str(out, ",\"creator\":{");
	add_number(out, "pid", instance->creator_pid);
	add_number(out, "uid", instance->creator_uid);
	add_string(out, "comm", instance->creator_comm);
	add_string(out, "parent", instance->creator_parent);
	add_known(out, "loginuid", instance->creator_loginuid,
		  instance->creator_loginuid != NO_LOGINUID);
	buf_char(out, '}');
	add_string(out, "cpus", instance->cpus);
	add_string(out, "lost_cpus", instance->lost_cpus);
	add_number(out, "buffer_size", instance->buffer_size);
	add_number(out, "memory", instance->memory);
	add_freeze(out, instance);
	add_totals(out, instance->activity);
	if (detail)
		add_detail(out, instance);
	buf_char(out, '}');
}
