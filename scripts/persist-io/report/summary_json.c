// SPDX-License-Identifier: GPL-2.0
/* A summary as a JSON object. Scripts rely on these keys: add, but never rename. */
#include "base/escape.h"
#include "report/summary.h"

static void add_name(struct buf *out, const char *prefix, const char *name)
{
	buf_str(out, prefix);
	json_string(out, *name ? name : NULL);
}

static void begin_entry(struct buf *out, u64 records)
{
	if (out->data[out->length - 1] != '[')
		buf_char(out, ',');
	json_number(out, "{\"records\":", records, true);
}

static void add_coverage(struct buf *out, const struct coverage *coverage)
{
	const struct gap *gap = &coverage->gap;

	json_number(out, ",\"lost\":", gap->lost, gap->lost != PERSISTENT_UNKNOWN);
	if (gap->flags & PERSISTENT_FRAME_CLEARED)
		buf_str(out, ",\"cleared\":true");
	if (gap->flags & PERSISTENT_FRAME_CPU_LOST)
		buf_str(out, ",\"cpu_lost\":true");
	json_number(out, ",\"first_time\":", coverage->first_time, coverage->has_times);
	json_number(out, ",\"last_time\":", coverage->last_time, coverage->has_times);
}

static void add_real_time(struct buf *out, const char *prefix, struct report *report, u64 time)
{
	u64 real;
	bool is_sure = timebase_real(&report->renderer.time, time, &real);

	json_number(out, prefix, real, is_sure && report->total.has_times);
}

static void add_symbols(struct buf *out, const struct summary *summary,
			const struct counts *symbols)
{
	buf_str(out, ",\"symbols\":[");
	for (size_t i = 0; i < shown_of(summary, symbols); i++) {
		const struct count *symbol = symbols->all[i];
		const struct count *object = object_of(summary, symbol);

		begin_entry(out, symbol->value);
		add_name(out, ",\"symbol\":", symbol->name);
		add_name(out, ",\"object\":", object->name);
		buf_str(out, object->id ? ",\"kernel\":true}" : ",\"kernel\":false}");
	}
	buf_char(out, ']');
}

static void add_sources(struct buf *out, const struct summary *summary)
{
	buf_str(out, ",\"sources\":[");
	for (u32 i = 0; i < summary->nr_sources; i++) {
		const struct source_summary *source = &summary->sources[i];

		begin_entry(out, source->records);
		add_name(out, ",\"name\":", source->name);
		json_number(out, ",\"events\":", source->events, true);
		add_symbols(out, summary, &source->symbols);
		buf_char(out, '}');
	}
	buf_char(out, ']');
}

static void add_comms(struct buf *out, struct summary *summary)
{
	buf_str(out, ",\"comms\":[");
	for (size_t i = 0; i < shown_of(summary, &summary->comms); i++) {
		const struct count *comm = summary->comms.all[i];
		u64 pids = pids_of(summary, comm);

		begin_entry(out, comm->value);
		add_name(out, ",\"comm\":", comm->name);
		json_number(out, ",\"processes\":", pids, pids);
		buf_char(out, '}');
	}
	buf_char(out, ']');
}

static void add_processes(struct buf *out, const struct summary *summary)
{
	buf_str(out, ",\"processes\":[");
	for (size_t i = 0; i < shown_of(summary, &summary->processes); i++) {
		const struct count *process = summary->processes.all[i];

		begin_entry(out, process->value);
		json_number(out, ",\"pid\":", process->id, process->id >= 0);
		add_name(out, ",\"comm\":", process->name);
		buf_char(out, '}');
	}
	buf_char(out, ']');
}

static void add_cpus(struct buf *out, const struct report *report)
{
	buf_str(out, ",\"cpus\":[");
	for (u32 i = 0; i < report->nr_places; i++) {
		if (coverage_is_empty(&report->places[i]))
			continue;
		begin_entry(out, report->places[i].records);
		json_number(out, ",\"cpu\":", cpu_of_place(i), cpu_of_place(i) >= 0);
		add_coverage(out, &report->places[i]);
		buf_char(out, '}');
	}
	buf_char(out, ']');
}

void summary_json(struct buf *out, struct summary *summary)
{
	struct report *report = summary->report;

	add_name(out, "{\"name\":", report->recording.info.name);
	add_name(out, ",\"clock\":", timebase_clock_name(&report->recording.info));
	json_number(out, ",\"records\":", report->total.records, true);
	add_coverage(out, &report->total);
	add_real_time(out, ",\"first_wall_time\":", report, report->total.first_time);
	add_real_time(out, ",\"last_wall_time\":", report, report->total.last_time);
	add_sources(out, summary);
	add_comms(out, summary);
	add_processes(out, summary);
	add_cpus(out, report);
	buf_str(out, "}\n");
}
