// SPDX-License-Identifier: GPL-2.0
/* A summary as tables for people. */
#include "base/clock.h"
#include "base/escape.h"
#include "base/table.h"
#include "report/forms.h"
#include "report/summary.h"

#define DEFAULT_TOP 10

static void name_cell(struct table *table, const char *name)
{
	text_string(&table->cells, *name ? name : "?");
	table_end_cell(table);
}

static void number_cell(struct table *table, u64 value, bool known)
{
	if (known)
		buf_unsigned(&table->cells, value);
	else
		buf_char(&table->cells, '?');
	table_end_cell(table);
}

static void time_cell(struct table *table, u64 time, bool known)
{
	if (known)
		add_seconds(&table->cells, time, 0);
	else
		buf_char(&table->cells, '-');
	table_end_cell(table);
}

/* Every table starts with the same two columns. */
static void begin_table(struct table *table, const char *align, const char *headings)
{
	*table = (struct table){ .align = align };
	table_headings(table, "RECORDS SHARE");
	table_headings(table, headings);
}

static void begin_row(struct table *table, u64 records, u64 whole)
{
	number_cell(table, records, true);
	buf_printf(&table->cells, "%.1f%%", whole ? 100.0 * records / whole : 0);
	table_end_cell(table);
}

static void end_table(struct buf *out, struct table *table, size_t left_out)
{
	buf_char(out, '\n');
	table_finish(table, out);
	if (left_out)
		buf_printf(out, "(%zu more; see --top)\n", left_out);
}

static void add_heading(struct buf *out, struct report *report)
{
	report_add_heading(out, report);
	buf_char(out, '\n');
	gap_describe(out, &report->total.gap, -1);
	buf_char(out, '\n');
}

static void coverage_cells(struct table *table, const struct coverage *coverage)
{
	number_cell(table, coverage->gap.lost, coverage->gap.lost != PERSISTENT_UNKNOWN);
	time_cell(table, coverage->first_time, coverage->has_times);
	time_cell(table, coverage->last_time, coverage->has_times);
}

static void add_events(struct buf *out, const struct report *report)
{
	struct table table;

	begin_table(&table, "rrrrrl", "LOST FIRST LAST FROM");
	for (u32 i = 0; i < report->recording->nr_parts; i++) {
		begin_row(&table, report->events[i].records, report->total.records);
		coverage_cells(&table, &report->events[i]);
		name_cell(&table, report->recording->parts[i].info.name);
	}
	end_table(out, &table, 0);
}

static void add_sources(struct buf *out, const struct summary *summary)
{
	const bool is_merged = summary->report->recording->nr_parts;
	struct table table;

	begin_table(&table, is_merged ? "rrrll" : "rrrl",
		    is_merged ? "EVENTS FROM SOURCE" : "EVENTS SOURCE");
	for (u32 i = 0; i < summary->nr_sources; i++) {
		const struct source_summary *source = &summary->sources[i];

		begin_row(&table, source->records, summary->report->total.records);
		number_cell(&table, source->events, true);
		if (is_merged)
			name_cell(&table, source->event->info.name);
		name_cell(&table, source->name);
	}
	end_table(out, &table, 0);
}

static void add_services(struct buf *out, const struct summary *summary)
{
	size_t shown = shown_of(summary, &summary->services);
	struct table table;

	begin_table(&table, "rrl", "SERVICE");
	for (size_t i = 0; i < shown; i++) {
		const struct count *service = summary->services.all[i];

		begin_row(&table, service->value, summary->report->total.records);
		name_cell(&table, service->name);
	}
	end_table(out, &table, summary->services.length - shown);
}

static void add_comms(struct buf *out, struct summary *summary)
{
	size_t shown = shown_of(summary, &summary->comms);
	struct table table;

	begin_table(&table, "rrrl", "PROCESSES NAME");
	for (size_t i = 0; i < shown; i++) {
		const struct count *comm = summary->comms.all[i];
		u64 pids = pids_of(summary, comm);

		begin_row(&table, comm->value, summary->report->total.records);
		number_cell(&table, pids, pids);
		name_cell(&table, comm->name);
	}
	end_table(out, &table, summary->comms.length - shown);
}

static void add_processes(struct buf *out, const struct summary *summary)
{
	size_t shown = shown_of(summary, &summary->processes);
	struct table table;

	begin_table(&table, "rrrl", "PID NAME");
	for (size_t i = 0; i < shown; i++) {
		const struct count *process = summary->processes.all[i];

		begin_row(&table, process->value, summary->report->total.records);
		number_cell(&table, process->id, process->id >= 0);
		name_cell(&table, process->name);
	}
	end_table(out, &table, summary->processes.length - shown);
}

static void add_cpus(struct buf *out, const struct report *report)
{
	struct table table;

	begin_table(&table, "rrrrrr", "CPU LOST FIRST LAST");
	for (u32 i = 0; i < report->nr_places; i++) {
		const struct coverage *place = &report->places[i];

		if (coverage_is_empty(place))
			continue;
		begin_row(&table, place->records, report->total.records);
		number_cell(&table, cpu_of_place(i), cpu_of_place(i) >= 0);
		coverage_cells(&table, place);
	}
	end_table(out, &table, 0);
}

/* The symbol comes last, since one from C++ may be wider than the screen. */
static void add_symbols(struct buf *out, const struct summary *summary,
			const struct source_summary *source)
{
	size_t shown = shown_of(summary, &source->symbols);
	struct table table;

	buf_str(out, "\nTop symbols of ");
	text_string(out, source->name);
	if (summary->report->recording->nr_parts)
		buf_printf(out, " in %s", source->event->info.name);
	buf_char(out, ':');
	begin_table(&table, "rrll", "OBJECT SYMBOL");
	for (size_t i = 0; i < shown; i++) {
		const struct count *symbol = source->symbols.all[i];
		const struct count *object = object_of(summary, symbol);

		begin_row(&table, symbol->value, source->records);
		name_cell(&table, object->id && !*object->name ? "[kernel]" : object->name);
		name_cell(&table, symbol->name);
	}
	end_table(out, &table, source->symbols.length - shown);
}

static void summary_text(struct buf *out, struct summary *summary)
{
	add_heading(out, summary->report);
	if (summary->report->recording->nr_parts)
		add_events(out, summary->report);
	if (summary->nr_sources) {
		add_sources(out, summary);
		if (summary->services.length > 1 || *summary->services.all[0]->name)
			add_services(out, summary);
		if (summary->comms.length < summary->processes.length)
			add_comms(out, summary);
		add_processes(out, summary);
	}
	if (!coverage_is_empty(&summary->report->total))
		add_cpus(out, summary->report);
	for (u32 i = 0; i < summary->nr_sources; i++)
		if (summary->sources[i].symbols.length)
			add_symbols(out, summary, &summary->sources[i]);
}

void report_summary_text(struct report *report)
{
	struct summary summary;

	summary_read(&summary, report, report->top ?: DEFAULT_TOP);
	summary_text(&report->out, &summary);
	summary_free(&summary);
}
