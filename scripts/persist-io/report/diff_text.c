// SPDX-License-Identifier: GPL-2.0
/* The change between two recordings, as tables for people. */
#include "base/escape.h"
#include "base/table.h"
#include "report/diff.h"
#include "report/forms.h"

#define DEFAULT_TOP 10

static const char *const headings[NR_RANKINGS] = {
	[RANK_SERVICES] = "SERVICE",
	[RANK_COMMS] = "PROCESS",
	[RANK_SELF] = "FUNCTION (SELF)",
	[RANK_TOTAL] = "FUNCTION (TOTAL)",
};

static void add_table(struct buf *out, const struct diff_rows *rows, const char *heading, u64 top)
{
	const u32 shown = rows->length < top ? rows->length : top;
	struct table table = { .align = "rrrl" };

	table_headings(&table, "OLD NEW CHANGE");
	buf_str(&table.cells, heading);
	table_end_cell(&table);
	for (u32 i = 0; i < shown; i++) {
		const struct diff_row *row = &rows->each[i];

		for (enum side side = 0; side < NR_SIDES; side++) {
			buf_printf(&table.cells, "%.2f%%", row->share[side]);
			table_end_cell(&table);
		}
		buf_printf(&table.cells, "%+.2f", change_of(row));
		table_end_cell(&table);
		text_string(&table.cells, *row->name ? row->name : "?");
		buf_str(&table.cells, row->kernel ? " [k]" : "");
		table_end_cell(&table);
	}
	buf_char(out, '\n');
	table_finish(&table, out);
	if (shown < rows->length)
		buf_printf(out, "(%u more; see --top)\n", rows->length - shown);
}

static void add_source(struct report *report, const struct diff_source *ranked)
{
	const struct compared *source = ranked->source;
	struct buf *out = &report->out;

	buf_char(out, '\n');
	text_string(out, source->name);
	for (enum side side = 0; side < NR_SIDES; side++) {
		const u64 stacks = source->stacks[side], weight = source->weight[side];

		buf_str(out, side == SIDE_OLD ? ": from " : " to ");
		if (report->off_cpu)
			buf_printf(out, "%.3f s in %llu wait%s", weight / 1e9, stacks, plural(stacks));
		else
			buf_printf(out, "%llu event%s in %llu record%s", weight, plural(weight), stacks,
				   plural(stacks));
	}
	buf_char(out, '\n');
	for (enum ranking i = 0; i < NR_RANKINGS; i++)
		if (ranked->rankings[i].length)
			add_table(out, &ranked->rankings[i],
				  i == RANK_SELF && report->off_cpu ? "STATE" : headings[i],
				  report->top ?: DEFAULT_TOP);
}

void report_diff_text(struct report *report)
{
	struct diff diff;

	diff_read(&diff, report);
	for (enum side side = 0; side < NR_SIDES; side++) {
		sides_describe(&report->out, report, side);
		buf_char(&report->out, '\n');
	}
	buf_printf(&report->out, "Shares are of %s.\n", sides_measure(report));
	for (u32 i = 0; i < diff.nr_sources; i++)
		add_source(report, &diff.sources[i]);
	diff_free(&diff);
}
