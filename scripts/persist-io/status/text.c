// SPDX-License-Identifier: GPL-2.0
/* Events as text for people: a table of them all, or a page about one. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/escape.h"
#include "base/table.h"
#include "create/cgroup.h"
#include "create/tick.h"
#include "create/uprobe.h"
#include "definition/probe.h"
#include "machine/proc.h"
#include "status/creator.h"
#include "status/scope.h"
#include "status/status.h"
#include "status/triggers.h"
#include "status/units.h"

/* A definition of hundreds of sources would push the rest off the screen. */
#define DEFINITION_SHOWN 200
/* Bytes of a filter in a row of the table. */
#define FILTER_SHOWN 48
/* Columns of the CPUs' table for the sources that count no hits. */
#define OTHERS_SHOWN 4
/* As in the module. */
#define LARGEST_RING (1 << 30)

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

/* An adopted event or a snapshot has no definition, so only its device tells. */
static void device_sources_cell(struct table *table, const struct activity *activity)
{
	text_string(&table->cells, activity ? activity->counts[0].name : "?");
	if (activity && activity->nr_sources > 1)
		buf_printf(&table->cells, ",+%u", activity->nr_sources - 1);
	table_end_cell(table);
}

static void hits_cell(struct table *table, const struct activity *activity)
{
	u64 hits;

	if (sum_hits(activity, &hits))
		number_cell(table, hits);
	else
		text_cell(table, "-");
}

static void add_row(struct table *table, const struct instance *instance)
{
	const struct activity *activity = instance->activity;

	text_cell(table, instance->name);
	buf_str(&table->cells, instance_state(instance));
	buf_str(&table->cells, instance->lost_tasks ? ",lost-tasks" : "");
	buf_str(&table->cells, instance->untracked_waits ? ",untracked-waits" : "");
	text_cell(table, *instance->lost_cpus ? ",lost-cpus" : "");
	add_size(&table->cells, instance->memory);
	table_end_cell(table);
	if (activity) {
		hits_cell(table, activity);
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
	if (instance_is_adopted(instance) || instance->snapshot_of)
		device_sources_cell(table, activity);
	else
		sources_cell(table, instance->definition);
}

static void add_scope_cell(struct buf *out, const struct instance *instance)
{
	struct scope scope;

	scope_load(&scope, instance->definition);
	if (scope.pid)
		buf_printf(out, "pid=%llu", scope.pid);
	else if (scope.cgroup)
		buf_str(out, "cgroup=");
	text_string(out, scope.cgroup ?: "");
	scope_free(&scope);
}

/* The first, and how many others there are that differ from it. */
static void add_filter_cell(struct buf *out, const struct instance *instance)
{
	struct scope scope;
	const char *first;
	size_t others = 0;

	scope_load(&scope, instance->definition);
	first = scope.nr_filters ? scope.filters->expression : "";
	for (size_t i = 1; i < scope.nr_filters; i++)
		others += strcmp(scope.filters[i].expression, first) &&
			  strcmp(scope.filters[i].expression, scope.filters[i - 1].expression);
	escape_text(out, first, strnlen(first, FILTER_SHOWN));
	buf_str(out, strlen(first) > FILTER_SHOWN ? "..." : "");
	if (others)
		buf_printf(out, ",+%zu", others);
	scope_free(&scope);
}

static void add_counted_cell(struct buf *out, const struct instance *instance)
{
	if (instance->activity)
		add_other_counts(out, instance->activity);
}

/* The columns that are there only if some event has something for them. */
static const struct {
	const char *heading;
	void (*add)(struct buf *out, const struct instance *instance);
} extras[] = {
	{ "COUNTED", add_counted_cell },
	{ "FREEZE", add_freeze_cell },
	{ "SNAPSHOTS", add_snapshots_cell },
	{ "SCOPE", add_scope_cell },
	{ "FILTER", add_filter_cell },
};

void instances_table(struct buf *out, const struct instance *instances, size_t count)
{
	char align[16 + ARRAY_SIZE(extras)] = "llrrrrrrrlll";
	struct table table = { .align = align };
	bool shown[ARRAY_SIZE(extras)] = {};
	struct buf trial = {};

	table_headings(&table,
		       "NAME STATE MEMORY HITS RECORDS LOST SPAN AGE UID CREATOR HELD-BY SOURCES");
	for (size_t column = 0; column < ARRAY_SIZE(extras); column++) {
		trial.length = 0;
		for (size_t i = 0; i < count && !trial.length; i++)
			extras[column].add(&trial, &instances[i]);
		shown[column] = trial.length;
		if (!shown[column])
			continue;
		table_headings(&table, extras[column].heading);
		align[strlen(align)] = 'l';
	}
	for (size_t i = 0; i < count; i++) {
		add_row(&table, &instances[i]);
		for (size_t column = 0; column < ARRAY_SIZE(extras); column++) {
			const size_t before = table.cells.length;

			if (!shown[column])
				continue;
			extras[column].add(&table.cells, &instances[i]);
			text_cell(&table, table.cells.length == before ? "-" : "");
		}
	}
	table_finish(&table, out);
	buf_free(&trial);
}

static void add_definition(struct buf *out, const struct instance *instance)
{
	const char *text = instance->parent_definition ?: instance->definition;
	const char *cut = strlen(text) > DEFINITION_SHOWN ? strchr(text + DEFINITION_SHOWN, ' ') :
							    NULL;

	if (!*text)
		return;
	add_label(out, "definition:");
	escape_text(out, text, cut ? (size_t)(cut - text) : strlen(text));
	if (cut)
		buf_str(out, " ... (--json gives all of it)");
}

static bool has_exited(const struct instance *instance, u64 pid)
{
	return !instance->saved && in_initial_namespace("pid") && kill(pid, 0) && errno == ESRCH;
}

static void add_scope(struct buf *out, const struct instance *instance)
{
	static const char *const purposes[] = {
		[USE_RECORD] = ", for ",
		[USE_FREEZE] = ", to freeze on ",
		[USE_SNAPSHOT] = ", to take a snapshot on ",
	};
	struct scope scope;

	scope_load(&scope, instance->definition);
	/* One line stands for the sources that are all alike. */
	for (size_t i = 0; i < scope.nr_filters; i += !i && scope.nr_alike ? scope.nr_alike : 1) {
		add_label(out, i ? "" : "filter:");
		text_string(out, scope.filters[i].expression);
		buf_str(out, purposes[scope.filters[i].use]);
		text_string(out, !i && scope.nr_alike > 1 ? "every source" : scope.filters[i].source);
	}
	if (scope.cgroup) {
		add_label(out, "cgroup:");
		text_string(out, scope.cgroup);
		if (!instance->saved && cgroup_is_absent(scope.cgroup))
			buf_str(out, "; it does not exist at present");
	}
	if (scope.pid) {
		add_label(out, "pid:");
		buf_printf(out, "%llu, %sand its descendants", scope.pid,
			   has_exited(instance, scope.pid) ? "which has exited, " : "");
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
		buf_str(out, def.mentions[i].trigger ?
			     keywords[key_of(def.mentions[i].trigger)].word : "");
		text_string(out, name);
		buf_str(out, ": " ASTRAY);
		free(name);
	}
	definition_free(&def);
}

static void add_tick(struct buf *out, const struct instance *instance)
{
	char *notice = tick_notice(instance->name);

	if (notice) {
		add_label(out, "tick:");
		buf_str(out, notice);
	}
	free(notice);
}

static void add_ownership(struct buf *out, const struct instance *instance)
{
	char *command = creator_command(instance);

	add_label(out, instance->snapshot_of ? "taken:" : "created:");
	add_wall_time(out, instance->created_real, false);
	buf_str(out, ", ");
	add_duration(out, instance->age);
	/* A trigger's snapshot has the creator of its event. */
	buf_str(out, instance->snapshot_of && !freeze_is_by_hand(&instance->freeze) ?
		     " ago, for " : " ago, by ");
	creator_describe(out, instance);
	if (command) {
		add_label(out, "command:");
		buf_str(out, command);
	}
	free(command);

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

static void add_history(struct buf *out, const struct instance *instance)
{
	const struct history *history = &instance->activity->history;

	if (history->held) {
		add_label(out, "history:");
		add_duration(out, history->held);
		buf_str(out, history->has_wrapped ? " of recording is whole on every CPU" :
						    " of recording, which is all so far");
	}
	if (!history->rate)
		return;
	add_label(out, "rate:");
	if (history->rate < 1024)
		buf_printf(out, "%llu byte%s", history->rate, plural(history->rate));
	else
		add_size(out, history->rate);
	buf_str(out, " a second on the busiest CPU; a minute needs --size ");
	add_size(out, history->minute_size);
	if (history->minute_size > LARGEST_RING)
		buf_str(out, ", but the most is 1G");
}

static void add_records(struct buf *out, const struct instance *instance)
{
	const struct activity *activity = instance->activity;

	add_label(out, "records:");
	buf_unsigned(out, activity->records);
	add_label(out, "lost:");
	add_lost_count(out, activity->lost);
	if (activity->lost == PERSISTENT_UNKNOWN && !instance->saved)
		buf_str(out, "; perf does not count what it overwrites, nor what a lost CPU misses");
	if (instance->saved && instance->saved->nr_restarts && activity->lost != PERSISTENT_UNKNOWN)
		buf_printf(out, ", and an unknown number at %u restart%s", instance->saved->nr_restarts,
			   plural(instance->saved->nr_restarts));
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
			buf_str(out, instance->saved ? "or earlier: the file does not have their time of day" :
				"or earlier: the records' clock stood still during a suspend");
		}
	}
}

static u32 count_on_path(const struct activity *activity, enum source_path path)
{
	u32 found = 0;

	for (u32 i = 0; i < activity->nr_sources; i++)
		found += activity->counts[i].path == path;
	return found;
}

static void add_paths(struct buf *out, const struct activity *activity)
{
	u32 direct = count_on_path(activity, PATH_DIRECT), perf = count_on_path(activity, PATH_PERF);

	if (!direct && !perf)
		return;
	add_label(out, "path:");
	if (direct && perf)
		buf_printf(out, "%u tracepoint%s direct, %u through perf", direct, plural(direct), perf);
	else
		buf_str(out, direct ? "direct" : "through perf");
}

static void add_totals(struct buf *out, const struct instance *instance)
{
	const struct activity *activity = instance->activity;
	struct buf others = {};
	u64 hits;

	add_label(out, "count:");
	add_other_counts(&others, activity);
	if (sum_hits(activity, &hits))
		buf_printf(out, "%llu hit%s%s", hits, plural(hits), others.length ? ", and " : "");
	buf_str(out, buf_string(&others));
	buf_free(&others);
	if (instance_only_counts(instance))
		return;
	add_records(out, instance);
	add_history(out, instance);
}

static void add_sources(struct buf *out, const struct activity *activity)
{
	const bool any_is_direct = count_on_path(activity, PATH_DIRECT);
	struct table table = { .align = "rl" };

	table_headings(&table, "COUNT SOURCE");
	for (u32 i = 0; i < activity->nr_sources; i++) {
		const struct source_count *count = &activity->counts[i];

		number_cell(&table, count->total);
		text_string(&table.cells, count->name);
		if (count->unit == COUNTS_NANOSECONDS)
			buf_str(&table.cells, " (nanoseconds)");
		if (any_is_direct && count->path == PATH_PERF)
			buf_str(&table.cells, " (through perf)");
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

/* The place after the last CPU is for what follows a task. False if the source has no part there. */
static bool count_at(const struct source_count *count, const struct instance *instance, size_t place,
		     u64 *amount)
{
	const bool is_cpu = place < instance->nr_cpus;

	*amount = !is_cpu ? count->on_any_cpu : count->per_cpu ? count->per_cpu[place] : 0;
	return is_cpu ? !!count->per_cpu : count->follows_task;
}

/* The counts in the CPUs' table: the sum of the hits, and then each of a few other sources. */
struct cpu_columns {
	bool has_hits;
	const struct source_count *others[OTHERS_SHOWN];
	size_t nr_others;
};

static void add_cpu_row(struct table *table, const struct instance *instance, size_t place,
			const struct cpu_columns *columns, bool has_rings)
{
	const struct activity *activity = instance->activity;
	int cpu = place < instance->nr_cpus ? instance->cpu[place] : -1;
	struct persistent_ring_info rings = {};
	bool has_ring = sum_rings(activity, cpu, &rings), counted = false, any = false;
	u64 hits = 0, amount;

	for (u32 i = 0; i < activity->nr_sources; i++) {
		counted |= count_at(&activity->counts[i], instance, place, &amount);
		any |= amount != 0;
		hits += activity->counts[i].unit == COUNTS_HITS ? amount : 0;
	}
	if (!has_ring && !any && (has_rings || !counted))
		return;

	if (cpu < 0)
		text_cell(table, "any");
	else
		number_cell(table, cpu);
	if (columns->has_hits)
		number_cell(table, hits);
	for (size_t i = 0; i < columns->nr_others; i++) {
		count_at(columns->others[i], instance, place, &amount);
		add_amount(&table->cells, columns->others[i], amount);
		table_end_cell(table);
	}
	if (!has_rings)
		return;
	number_cell(table, rings.records);
	lost_cell(table, rings.lost);
	span_cell(table, rings.first_time, rings.last_time);
}

static void add_cpus(struct buf *out, const struct instance *instance)
{
	const struct activity *activity = instance->activity;
	bool has_rings = activity->nr_rings && !instance_only_counts(instance);
	char align[8 + OTHERS_SHOWN] = "";
	struct table table = { .align = align };
	struct cpu_columns columns = {};

	for (u32 i = 0; i < activity->nr_sources; i++) {
		if (activity->counts[i].unit == COUNTS_HITS)
			columns.has_hits = true;
		else if (columns.nr_others < OTHERS_SHOWN)
			columns.others[columns.nr_others++] = &activity->counts[i];
	}
	memset(align, 'r', 1 + columns.has_hits + columns.nr_others + (has_rings ? 3 : 0));
	table_headings(&table, columns.has_hits ? "CPU HITS" : "CPU");
	for (size_t i = 0; i < columns.nr_others; i++)
		text_cell(&table, columns.others[i]->name);
	if (has_rings)
		table_headings(&table, "RECORDS LOST SPAN");
	for (size_t i = 0; i <= instance->nr_cpus; i++)
		add_cpu_row(&table, instance, i, &columns, has_rings);
	buf_char(out, '\n');
	table_finish(&table, out);
}

static void add_state(struct buf *out, const struct instance *instance)
{
	struct scope scope;
	u64 pid;

	add_label(out, "state:");
	buf_str(out, instance_state(instance));
	if (instance->snapshot_of)
		buf_printf(out, " of %s", instance->snapshot_of);
	buf_printf(out, ", mode %s", instance->mode);
	if (instance->enabled || instance->snapshot_of)
		return;
	scope_load(&scope, instance->definition);
	pid = scope.pid;
	scope_free(&scope);
	/* The module does not tell an event that was stopped from one whose last process has gone. */
	if (pid && has_exited(instance, pid)) {
		buf_str(out, "; its process has exited, so it cannot record again unless a descendant lives");
		return;
	}
	buf_printf(out, "; 'persist-ctl start %s' %s%s", instance->name,
		   instance->freeze.frozen && instance_has_trigger(instance) ? "arms it again" :
									       "starts it",
		   pid ? ", if its process or a descendant lives" : "");
	if (instance_is_adopted(instance)) {
		add_label(out, "");
		buf_str(out, "if nobody stopped it: perf stops its events as it exits, and those of a task end with the task");
	}
}

static void add_saved(struct buf *out, const struct saved_event *saved)
{
	add_label(out, "saved:");
	if (saved->saved) {
		add_wall_time(out, saved->saved, false);
		buf_char(out, ' ');
	}
	buf_str(out, "on ");
	text_string(out, *saved->facts->hostname ? saved->facts->hostname : "an unknown host");
	if (*saved->facts->release) {
		buf_str(out, ", Linux ");
		text_string(out, saved->facts->release);
		buf_char(out, ' ');
		text_string(out, saved->facts->arch);
	}
	if (saved->nr_files > 1)
		buf_printf(out, "; the newest of %u files. Only records, losses and spans are of them all",
			   saved->nr_files);
	if (saved->is_partial)
		buf_str(out, "; only a selection of the records");
}

void instance_brief_text(struct buf *out, const struct instance *instance)
{
	buf_printf(out, "%-12s%s", "name:", instance->name);
	add_saved(out, instance->saved);
	add_records(out, instance);
	for (u32 i = 0; i < instance->activity->nr_sources; i++) {
		add_label(out, i ? "" : "sources:");
		text_string(out, instance->activity->counts[i].name);
	}
	buf_char(out, '\n');
}

void instance_text(struct buf *out, const struct instance *instance)
{
	buf_printf(out, "%-12s%s (id %llu, origin %s)", "name:", instance->name, instance->id,
		   instance->origin);
	if (instance->saved)
		add_saved(out, instance->saved);
	add_state(out, instance);
	add_trigger_lines(out, instance);
	add_definition(out, instance);
	add_scope(out, instance);
	if (!instance->saved)
		add_astray_probes(out, instance);
	add_ownership(out, instance);
	add_label(out, "CPUs:");
	buf_str(out, instance->cpus);
	if (*instance->lost_cpus)
		buf_printf(out, "; recording could not resume on %s (see error_log in sysfs)",
			   instance->lost_cpus);
	if (instance_is_adopted(instance) && !instance->saved && !instance->snapshot_of)
		add_tick(out, instance);
	if (instance->lost_tasks) {
		add_label(out, "tasks:");
		buf_printf(out, "%llu new task%s left out for want of memory, with any descendants",
			   instance->lost_tasks, instance->lost_tasks == 1 ? " was" : "s were");
	}
	add_label(out, "memory:");
	add_size(out, instance->memory);
	if (instance->buffer_size) {
		buf_str(out, instance->snapshot_of ? "; its event pays for a ring of " :
						     ", with a ring of ");
		add_size(out, instance->buffer_size);
		buf_str(out, instance_is_adopted(instance) ? " at most" : " a CPU");
		if (shown_survives(instance->definition))
			buf_str(out, " in reserved memory, which survives a reboot");
	}
	if (!instance->activity) {
		buf_char(out, '\n');
		return;
	}
	add_paths(out, instance->activity);
	add_totals(out, instance);
	buf_char(out, '\n');
	add_cpus(out, instance);
	add_sources(out, instance->activity);
}
