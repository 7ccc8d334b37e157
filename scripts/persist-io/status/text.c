// SPDX-License-Identifier: GPL-2.0
/* Events as text for people: a table of them all, or a page about one. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/escape.h"
#include "base/table.h"
#include "create/cgroup.h"
#include "create/uprobe.h"
#include "definition/probe.h"
#include "machine/proc.h"
#include "status/scope.h"
#include "status/status.h"

/* A definition of hundreds of sources would push the rest off the screen. */
#define DEFINITION_SHOWN 200
/* Bytes of a filter in a row of the table. */
#define FILTER_SHOWN 48

static void add_size(struct buf *out, u64 bytes)
{
	const char *unit = "KMGT";
	double value = bytes / 1024.0;

	for (; value >= 1024 && unit[1]; unit++)
		value /= 1024;
	buf_printf(out, "%.*f%c", value < 10 && value != (u64)value, value, *unit);
}

static void add_duration(struct buf *out, u64 time)
{
	u64 seconds = time / NSEC_PER_SEC, minutes = seconds / 60, hours = minutes / 60;

	if (hours >= 24)
		buf_printf(out, "%llud%02lluh", hours / 24, hours % 24);
	else if (hours)
		buf_printf(out, "%lluh%02llum", hours, minutes % 60);
	else if (minutes)
		buf_printf(out, "%llum%02llus", minutes, seconds % 60);
	else if (seconds)
		buf_printf(out, "%.1fs", (double)time / NSEC_PER_SEC);
	else
		buf_printf(out, "%.3gms", time / 1000 < 999500 ? time / 1e6 : 999);
}

static void add_lost_count(struct buf *out, u64 lost)
{
	if (lost == PERSISTENT_UNKNOWN)
		buf_str(out, "unknown");
	else
		buf_unsigned(out, lost);
}

static void add_process(struct buf *out, const char *comm, u64 pid)
{
	text_string(out, comm);
	buf_printf(out, "[%llu]", pid);
}

static void text_cell(struct table *table, const char *text)
{
	text_string(&table->cells, text);
	table_end_cell(table);
}

static void number_cell(struct table *table, u64 value)
{
	buf_unsigned(&table->cells, value);
	table_end_cell(table);
}

static void lost_cell(struct table *table, u64 lost)
{
	add_lost_count(&table->cells, lost);
	table_end_cell(table);
}

static void span_cell(struct table *table, u64 first, u64 last)
{
	if (last)
		add_duration(&table->cells, last > first ? last - first : 0);
	else
		buf_char(&table->cells, '-');
	table_end_cell(table);
}

static void holders_cell(struct table *table, const struct instance *instance)
{
	struct buf *cell = &table->cells;

	if (instance->detached)
		buf_str(cell, instance->nr_holders ? "detached," : "detached");
	if (instance->nr_holders)
		add_process(cell, instance->holders[0].comm, instance->holders[0].pid);
	if (instance->nr_holders > 1)
		buf_printf(cell, ",+%zu", instance->nr_holders - 1);
	if (!instance->detached && !instance->nr_holders)
		buf_char(cell, '-');
	table_end_cell(table);
}

/* From the definition, since every user can read that. */
static void sources_cell(struct table *table, const char *definition)
{
	struct definition def;
	size_t count;
	char *first;

	/* The module prints the sources before the triggers. */
	definition_parse(&def, definition, AS_SHOWN);
	count = definition_count_sources(&def);
	first = source_name(count ? def.mentions[0].name : "-");
	text_string(&table->cells, first);
	free(first);
	if (count > 1)
		buf_printf(&table->cells, ",+%zu", count - 1);
	definition_free(&def);
	table_end_cell(table);
}

/* An adopted event has no definition, so only its device tells. */
static void adopted_sources_cell(struct table *table, const struct activity *activity)
{
	text_string(&table->cells, activity ? activity->counts[0].name : "?");
	if (activity && activity->nr_sources > 1)
		buf_printf(&table->cells, ",+%u", activity->nr_sources - 1);
	table_end_cell(table);
}

static void add_triggers(struct buf *out, const struct instance *instance)
{
	const char *separator = "";
	struct definition def;

	definition_parse(&def, instance->definition, AS_SHOWN);
	buf_str(out, instance_is_armed(instance) ? "armed on " : "once started, on ");
	for (size_t i = 0; i < def.nr_mentions; i++) {
		if (!def.mentions[i].trigger)
			continue;
		buf_str(out, separator);
		text_string(out, word_value(def.mentions[i].trigger));
		separator = ", ";
	}
	definition_free(&def);
}

static void add_freeze_age(struct buf *out, const struct instance *instance)
{
	const u64 now = instance->created + instance->age, then = instance->freeze.time;

	add_duration(out, now > then ? now - then : 0);
	buf_str(out, " ago");
}

static void freeze_cell(struct table *table, const struct instance *instance)
{
	struct buf *cell = &table->cells;

	if (instance->freeze.frozen) {
		add_freeze_age(cell, instance);
		buf_str(cell, ", by ");
		text_string(cell, instance->freeze.source);
	} else if (instance_has_trigger(instance)) {
		add_triggers(cell, instance);
	} else {
		buf_char(cell, '-');
	}
	table_end_cell(table);
}

static void add_row(struct table *table, const struct instance *instance)
{
	const struct activity *activity = instance->activity;

	text_cell(table, instance->name);
	buf_str(&table->cells, instance_state(instance));
	buf_str(&table->cells, instance->lost_tasks ? ",lost-tasks" : "");
	text_cell(table, *instance->lost_cpus ? ",lost-cpus" : "");
	add_size(&table->cells, instance->memory);
	table_end_cell(table);
	if (activity) {
		number_cell(table, activity->count);
		number_cell(table, activity->records);
		lost_cell(table, activity->lost);
		span_cell(table, activity->first_time, activity->last_time);
	} else {
		table_headings(table, "? ? ? ?");
	}
	add_duration(&table->cells, instance->age);
	table_end_cell(table);
	number_cell(table, instance->creator_uid);
	add_process(&table->cells, instance->creator_comm, instance->creator_pid);
	table_end_cell(table);
	holders_cell(table, instance);
	if (instance_is_adopted(instance))
		adopted_sources_cell(table, activity);
	else
		sources_cell(table, instance->definition);
}

static void scope_cell(struct table *table, const struct scope *scope)
{
	if (scope->pid)
		buf_printf(&table->cells, "pid=%llu", scope->pid);
	else
		buf_str(&table->cells, scope->cgroup ? "cgroup=" : "-");
	text_cell(table, scope->cgroup ?: "");
}

/* The first, and how many others there are that differ from it. */
static void filter_cell(struct table *table, const struct scope *scope)
{
	const char *first = scope->nr_filters ? scope->filters->expression : "-";
	size_t others = 0;

	for (size_t i = 1; i < scope->nr_filters; i++)
		others += strcmp(scope->filters[i].expression, first) &&
			  strcmp(scope->filters[i].expression, scope->filters[i - 1].expression);
	escape_text(&table->cells, first, strnlen(first, FILTER_SHOWN));
	buf_str(&table->cells, strlen(first) > FILTER_SHOWN ? "..." : "");
	if (others)
		buf_printf(&table->cells, ",+%zu", others);
	table_end_cell(table);
}

void instances_table(struct buf *out, const struct instance *instances, size_t count)
{
	struct scope *scopes = xcalloc(count, sizeof(*scopes));
	bool triggers = false, scoped = false, filtered = false;
	struct table table = {};
	char *align;

	for (size_t i = 0; i < count; i++) {
		scope_load(&scopes[i], instances[i].definition);
		triggers |= instance_has_trigger(&instances[i]);
		scoped |= scopes[i].pid || scopes[i].cgroup;
		filtered |= scopes[i].nr_filters != 0;
	}
	align = xasprintf("llrrrrrrrlll%.*s", triggers + scoped + filtered, "lll");
	table.align = align;
	table_headings(&table,
		       "NAME STATE MEMORY COUNT RECORDS LOST SPAN AGE UID CREATOR HELD-BY SOURCES");
	if (triggers)
		table_headings(&table, "FREEZE");
	if (scoped)
		table_headings(&table, "SCOPE");
	if (filtered)
		table_headings(&table, "FILTER");
	for (size_t i = 0; i < count; i++) {
		add_row(&table, &instances[i]);
		if (triggers)
			freeze_cell(&table, &instances[i]);
		if (scoped)
			scope_cell(&table, &scopes[i]);
		if (filtered)
			filter_cell(&table, &scopes[i]);
		scope_free(&scopes[i]);
	}
	table_finish(&table, out);
	free(align);
	free(scopes);
}

static void add_label(struct buf *out, const char *label)
{
	buf_printf(out, "\n%-12s", label);
}

static void add_definition(struct buf *out, const struct instance *instance)
{
	const char *text = instance->definition;
	const char *cut = strlen(text) > DEFINITION_SHOWN ? strchr(text + DEFINITION_SHOWN, ' ') :
							    NULL;

	if (!*text)
		return;
	add_label(out, "definition:");
	escape_text(out, text, cut ? (size_t)(cut - text) : strlen(text));
	if (cut)
		buf_str(out, " ... (--json gives all of it)");
}

static bool has_exited(u64 pid)
{
	return in_initial_namespace("pid") && kill(pid, 0) && errno == ESRCH;
}

static void add_scope(struct buf *out, const struct instance *instance)
{
	struct scope scope;

	scope_load(&scope, instance->definition);
	/* One line stands for the sources that are all alike. */
	for (size_t i = 0; i < scope.nr_filters; i += !i && scope.nr_alike ? scope.nr_alike : 1) {
		add_label(out, i ? "" : "filter:");
		text_string(out, scope.filters[i].expression);
		buf_str(out, scope.filters[i].is_trigger ? ", to freeze on " : ", for ");
		text_string(out, !i && scope.nr_alike > 1 ? "every source" : scope.filters[i].source);
	}
	if (scope.cgroup) {
		add_label(out, "cgroup:");
		text_string(out, scope.cgroup);
		if (cgroup_is_absent(scope.cgroup))
			buf_str(out, "; it does not exist at present");
	}
	if (scope.pid) {
		add_label(out, "pid:");
		buf_printf(out, "%llu, %sand its descendants", scope.pid,
			   has_exited(scope.pid) ? "which has exited, " : "");
		if (!instance->enabled && !instance->freeze.frozen)
			buf_str(out, "; once all have exited, the event stays stopped");
	}
	scope_free(&scope);
}

static void add_astray_probes(struct buf *out, const struct instance *instance)
{
	struct definition def;

	definition_parse(&def, instance->definition, AS_SHOWN);
	for (size_t i = 0; !def.given[KEY_PID] && i < def.nr_mentions; i++) {
		char *name;

		if (!uprobe_is_astray(def.mentions[i].name))
			continue;
		name = source_name(def.mentions[i].name);
		add_label(out, "probe:");
		buf_str(out, def.mentions[i].trigger ? keywords[KEY_FREEZE_ON].word : "");
		text_string(out, name);
		buf_str(out, ": " ASTRAY);
		free(name);
	}
	definition_free(&def);
}

static void add_ownership(struct buf *out, const struct instance *instance)
{
	add_label(out, "created:");
	add_wall_time(out, instance->created_real, false);
	buf_str(out, ", ");
	add_duration(out, instance->age);
	buf_str(out, " ago, by ");
	add_process(out, instance->creator_comm, instance->creator_pid);
	buf_str(out, ", child of ");
	text_string(out, instance->creator_parent);
	buf_printf(out, ", uid %llu", instance->creator_uid);
	if (instance->creator_loginuid != NO_LOGINUID)
		buf_printf(out, ", login uid %llu", instance->creator_loginuid);

	if (instance->detached) {
		add_label(out, "held by:");
		buf_str(out, "detached");
	}
	for (size_t i = 0; i < instance->nr_holders; i++) {
		const struct holder *holder = &instance->holders[i];

		add_label(out, i || instance->detached ? "" : "held by:");
		add_process(out, holder->comm, holder->pid);
		buf_printf(out, " (%s%s)", holder->kind,
			   holder->alive ? "" : "; it has exited, but passed the descriptor on");
	}
}

static void add_totals(struct buf *out, const struct instance *instance)
{
	const struct activity *activity = instance->activity;

	add_label(out, "count:");
	buf_unsigned(out, activity->count);
	if (instance_only_counts(instance))
		return;
	add_label(out, "records:");
	buf_unsigned(out, activity->records);
	add_label(out, "lost:");
	add_lost_count(out, activity->lost);
	if (activity->lost == PERSISTENT_UNKNOWN)
		buf_str(out, "; perf does not count what it overwrites, nor what a lost CPU misses");
	if (activity->throttled) {
		add_label(out, "throttled:");
		buf_printf(out, "%llu time%s; perf took no samples meanwhile", activity->throttled,
			   plural(activity->throttled));
	}
	if (activity->last_time) {
		add_label(out, "span:");
		buf_str(out, activity->first_is_sure ? "" : "<=");
		add_wall_time(out, activity->first_real, true);
		buf_str(out, activity->last_is_sure ? " to " : " to <=");
		add_wall_time(out, activity->last_real, true);
		if (!activity->first_is_sure) {
			add_label(out, "");
			buf_str(out, "or earlier: the records' clock stood still during a suspend");
		}
	}
}

static void add_sources(struct buf *out, const struct activity *activity)
{
	struct table table = { .align = "rl" };

	table_headings(&table, "COUNT SOURCE");
	for (u32 i = 0; i < activity->nr_sources; i++) {
		const struct source_count *count = &activity->counts[i];

		number_cell(&table, count->total);
		text_string(&table.cells, count->name);
		if (count->is_clock)
			buf_str(&table.cells, " (nanoseconds)");
		if (count->is_removed)
			buf_str(&table.cells, " (removed)");

		/* The two times of a counter that never waited can still differ a little. */
		if (count->may_wait &&
		    count->time_running < count->time_enabled - count->time_enabled / 100)
			buf_printf(&table.cells, " (had the hardware %.0f%% of the time)",
				   100.0 * count->time_running / count->time_enabled);
		table_end_cell(&table);
	}
	buf_char(out, '\n');
	table_finish(&table, out);
}

/* The sum of a CPU's rings, of which a process may have made several. Returns false if none. */
static bool sum_rings(const struct activity *activity, int cpu, struct persistent_ring_info *sum)
{
	bool found = false;

	for (u32 i = 0; i < activity->nr_rings; i++) {
		const struct persistent_ring_info *ring = &activity->rings[i];

		if (ring->cpu != cpu)
			continue;
		found = true;
		sum->records += ring->records;
		sum->lost = add_lost(sum->lost, ring->lost);
		if (ring->last_time && (!sum->last_time || ring->first_time < sum->first_time))
			sum->first_time = ring->first_time;
		if (ring->last_time > sum->last_time)
			sum->last_time = ring->last_time;
	}
	return found;
}

/* The place after the last CPU is for what follows a task. */
static void add_cpu_row(struct table *table, const struct instance *instance, size_t place,
			bool has_rings)
{
	const struct activity *activity = instance->activity;
	int cpu = place < instance->nr_cpus ? instance->cpu[place] : -1;
	struct persistent_ring_info rings = {};
	bool has_ring = sum_rings(activity, cpu, &rings), counted = false;
	u64 total = 0;

	for (u32 i = 0; i < activity->nr_sources; i++) {
		const struct source_count *count = &activity->counts[i];

		if (cpu < 0 ? !count->follows_task : !count->per_cpu)
			continue;
		counted = true;
		total += cpu < 0 ? count->on_any_cpu : count->per_cpu[place];
	}
	if (!has_ring && !total && (has_rings || !counted))
		return;

	if (cpu < 0)
		text_cell(table, "any");
	else
		number_cell(table, cpu);
	number_cell(table, total);
	if (!has_rings)
		return;
	number_cell(table, rings.records);
	lost_cell(table, rings.lost);
	span_cell(table, rings.first_time, rings.last_time);
}

static void add_cpus(struct buf *out, const struct instance *instance)
{
	bool has_rings = instance->activity->nr_rings && !instance_only_counts(instance);
	struct table table = { .align = has_rings ? "rrrrr" : "rr" };

	table_headings(&table, has_rings ? "CPU COUNT RECORDS LOST SPAN" : "CPU COUNT");
	for (size_t i = 0; i <= instance->nr_cpus; i++)
		add_cpu_row(&table, instance, i, has_rings);
	buf_char(out, '\n');
	table_finish(&table, out);
}

static void add_state(struct buf *out, const struct instance *instance)
{
	struct scope scope;
	u64 pid;

	add_label(out, "state:");
	buf_printf(out, "%s, mode %s", instance_state(instance), instance->mode);
	if (instance->enabled)
		return;
	scope_load(&scope, instance->definition);
	pid = scope.pid;
	scope_free(&scope);
	/* The module does not tell an event that was stopped from one whose last process has gone. */
	if (pid && has_exited(pid)) {
		buf_str(out, "; its process has exited, so it cannot record again unless a descendant lives");
		return;
	}
	buf_printf(out, "; 'persist-ctl start %s' %s%s", instance->name,
		   instance->freeze.frozen ? "arms it again" : "starts it",
		   pid ? ", if its process or a descendant lives" : "");
	if (instance_is_adopted(instance)) {
		add_label(out, "");
		buf_str(out, "perf stops its events as it exits; those of a task end with the task");
	}
}

static void add_freeze(struct buf *out, const struct instance *instance)
{
	const struct freeze *freeze = &instance->freeze;

	if (instance_has_trigger(instance) && !freeze->frozen) {
		add_label(out, "freeze:");
		add_triggers(out, instance);
	}
	if (!freeze->count)
		return;
	add_label(out, freeze->frozen ? "froze:" : "last froze:");
	add_freeze_age(out, instance);
	buf_str(out, ", ");
	freeze_describe(out, freeze, instance_boot_real(instance));
	if (freeze->count > 1)
		buf_printf(out, "; %llu times in all", freeze->count);
}

void instance_text(struct buf *out, const struct instance *instance)
{
	buf_printf(out, "%-12s%s (id %llu, origin %s)", "name:", instance->name, instance->id,
		   instance->origin);
	add_state(out, instance);
	add_freeze(out, instance);
	add_definition(out, instance);
	add_scope(out, instance);
	add_astray_probes(out, instance);
	add_ownership(out, instance);
	add_label(out, "CPUs:");
	buf_str(out, instance->cpus);
	if (*instance->lost_cpus)
		buf_printf(out, "; recording could not resume on %s (see error_log in sysfs)",
			   instance->lost_cpus);
	if (instance->lost_tasks) {
		add_label(out, "tasks:");
		buf_printf(out, "%llu new task%s left out for want of memory, with any descendants",
			   instance->lost_tasks, instance->lost_tasks == 1 ? " was" : "s were");
	}
	add_label(out, "memory:");
	add_size(out, instance->memory);
	if (instance->buffer_size) {
		buf_str(out, ", with a ring of ");
		add_size(out, instance->buffer_size);
		buf_str(out, instance_is_adopted(instance) ? " at most" : " a CPU");
	}
	if (!instance->activity) {
		buf_char(out, '\n');
		return;
	}
	add_totals(out, instance);
	buf_char(out, '\n');
	add_cpus(out, instance);
	add_sources(out, instance->activity);
}
