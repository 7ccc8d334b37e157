// SPDX-License-Identifier: GPL-2.0
/* A summary as a JSON object. Scripts rely on these keys: add, but never rename. */
#include "report/forms.h"
#include "report/summary.h"

static void add_name(struct json *json, const char *key, const char *name)
{
	json_string(json, key, *name ? name : NULL);
}

static void begin_entry(struct json *json, u64 records)
{
	json_object(json, NULL);
	json_number(json, "records", records);
}

static void add_coverage(struct json *json, const struct coverage *coverage)
{
	const struct gap *gap = &coverage->gap;

	json_known(json, "lost", gap->lost, gap->lost != PERSISTENT_UNKNOWN);
	render_json_gap_flags(json, gap);
	json_known(json, "first_time", coverage->first_time, coverage->has_times);
	json_known(json, "last_time", coverage->last_time, coverage->has_times);
}

static void add_real_time(struct json *json, const char *key, struct report *report, u64 time)
{
	u64 real;
	bool is_sure = timebase_real(&report->renderer.time, time, &real);

	json_known(json, key, real, is_sure && report->total.has_times);
}

static void add_symbols(struct json *json, const struct summary *summary,
			const struct counts *symbols)
{
	json_array(json, "symbols");
	for (size_t i = 0; i < shown_of(summary, symbols); i++) {
		const struct count *symbol = symbols->all[i];
		const struct count *object = object_of(summary, symbol);

		begin_entry(json, symbol->value);
		add_name(json, "symbol", symbol->name);
		add_name(json, "object", object->name);
		json_bool(json, "kernel", object->id);
		json_end_object(json);
	}
	json_end_array(json);
}

static void add_sources(struct json *json, const struct summary *summary)
{
	json_array(json, "sources");
	for (u32 i = 0; i < summary->nr_sources; i++) {
		const struct source_summary *source = &summary->sources[i];

		begin_entry(json, source->records);
		add_name(json, "name", source->name);
		if (summary->report->recording->nr_parts)
			add_name(json, "event", source->event->info.name);
		json_number(json, "events", source->events);
		add_symbols(json, summary, &source->symbols);
		json_end_object(json);
	}
	json_end_array(json);
}

static void add_services(struct json *json, const struct summary *summary)
{
	json_array(json, "services");
	for (size_t i = 0; i < shown_of(summary, &summary->services); i++) {
		begin_entry(json, summary->services.all[i]->value);
		add_name(json, "service", summary->services.all[i]->name);
		json_end_object(json);
	}
	json_end_array(json);
}

static void add_comms(struct json *json, struct summary *summary)
{
	json_array(json, "comms");
	for (size_t i = 0; i < shown_of(summary, &summary->comms); i++) {
		const struct count *comm = summary->comms.all[i];
		u64 pids = pids_of(summary, comm);

		begin_entry(json, comm->value);
		add_name(json, "comm", comm->name);
		json_known(json, "processes", pids, pids);
		json_end_object(json);
	}
	json_end_array(json);
}

static void add_processes(struct json *json, const struct summary *summary)
{
	json_array(json, "processes");
	for (size_t i = 0; i < shown_of(summary, &summary->processes); i++) {
		const struct count *process = summary->processes.all[i];

		begin_entry(json, process->value);
		json_known(json, "pid", process->id, process->id >= 0);
		add_name(json, "comm", process->name);
		json_end_object(json);
	}
	json_end_array(json);
}

static void add_cpus(struct json *json, const struct report *report)
{
	json_array(json, "cpus");
	for (u32 i = 0; i < report->nr_places; i++) {
		if (coverage_is_empty(&report->places[i]))
			continue;
		begin_entry(json, report->places[i].records);
		json_known(json, "cpu", cpu_of_place(i), cpu_of_place(i) >= 0);
		add_coverage(json, &report->places[i]);
		json_end_object(json);
	}
	json_end_array(json);
}

static void add_events(struct json *json, const struct report *report)
{
	json_array(json, "merged");
	for (u32 i = 0; i < report->recording->nr_parts; i++) {
		begin_entry(json, report->events[i].records);
		add_name(json, "event", report->recording->parts[i].info.name);
		add_coverage(json, &report->events[i]);
		json_end_object(json);
	}
	json_end_array(json);
}

void summary_json_heading(struct json *json, struct report *report)
{
	add_name(json, "name", recording_name(report->recording));
	add_name(json, "clock", timebase_clock_name(&report->recording->info));
	json_number(json, "records", report->total.records);
	add_coverage(json, &report->total);
	add_real_time(json, "first_wall_time", report, report->total.first_time);
	add_real_time(json, "last_wall_time", report, report->total.last_time);
}

static void summary_json(struct json *json, struct summary *summary)
{
	struct report *report = summary->report;

	json_object(json, NULL);
	summary_json_heading(json, report);
	add_sources(json, summary);
	add_services(json, summary);
	add_comms(json, summary);
	add_processes(json, summary);
	add_cpus(json, report);
	if (report->recording->nr_parts)
		add_events(json, report);
	json_end_object(json);
}

void report_summary_json(struct report *report)
{
	struct json json = { .out = &report->out };
	struct summary summary;

	summary_read(&summary, report, report->top ?: ~0ULL);
	summary_json(&json, &summary);
	buf_char(&report->out, '\n');
	summary_free(&summary);
}
