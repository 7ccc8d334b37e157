// SPDX-License-Identifier: GPL-2.0
/* The change between two recordings, as a JSON object. Scripts rely on these keys: add, but never rename. */
#include "report/diff.h"
#include "report/forms.h"
#include "report/summary.h"

static const char *const side_keys[NR_SIDES] = { "old", "new" };

static const struct {
	const char *array;
	const char *name;
} keys[NR_RANKINGS] = {
	[RANK_SERVICES] = { "services", "service" },
	[RANK_COMMS] = { "comms", "comm" },
	[RANK_SELF] = { "self", "function" },
	[RANK_TOTAL] = { "total", "function" },
};

static void add_percent(struct json *json, const char *key, double percent)
{
	json_begin_value(json, key);
	buf_printf(json->out, "%.6f", percent);
}

static void add_rows(struct json *json, enum ranking ranking, const struct diff_rows *rows, u64 top)
{
	json_array(json, keys[ranking].array);
	for (u32 i = 0; i < rows->length && (!top || i < top); i++) {
		const struct diff_row *row = &rows->each[i];

		json_object(json, NULL);
		json_string(json, keys[ranking].name, *row->name ? row->name : NULL);
		if (ranking == RANK_SELF || ranking == RANK_TOTAL)
			json_bool(json, "kernel", row->kernel);
		for (enum side side = 0; side < NR_SIDES; side++)
			add_percent(json, side_keys[side], row->share[side]);
		add_percent(json, "change", change_of(row));
		json_end_object(json);
	}
	json_end_array(json);
}

static void add_source(struct json *json, const struct report *report,
		       const struct diff_source *ranked)
{
	const struct compared *source = ranked->source;

	json_object(json, NULL);
	json_string(json, "name", source->name);
	for (enum side side = 0; side < NR_SIDES; side++) {
		json_object(json, side_keys[side]);
		json_number(json, report->off_cpu ? "waits" : "records", source->stacks[side]);
		json_number(json, report->off_cpu ? "duration" : "events", source->weight[side]);
		json_end_object(json);
	}
	for (enum ranking i = 0; i < NR_RANKINGS; i++)
		add_rows(json, i, &ranked->rankings[i], report->top);
	json_end_object(json);
}

void report_diff_json(struct report *report)
{
	struct json json = { .out = &report->out };
	struct diff diff;

	diff_read(&diff, report);
	json_object(&json, NULL);
	for (enum side side = 0; side < NR_SIDES; side++) {
		json_object(&json, side_keys[side]);
		summary_json_heading(&json, diff.sides.reports[side]);
		json_end_object(&json);
	}
	json_string(&json, "shares_of", report->off_cpu ? "duration" : "events");
	json_array(&json, "sources");
	for (u32 i = 0; i < diff.nr_sources; i++)
		add_source(&json, report, &diff.sources[i]);
	json_end_array(&json);
	json_end_object(&json);
	buf_char(&report->out, '\n');
	diff_free(&diff);
}
