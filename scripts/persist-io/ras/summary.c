// SPDX-License-Identifier: GPL-2.0
/* persist-ctl ras --summary. Scripts rely on the JSON keys: add, but never rename. */
#include <stdio.h>
#include <stdlib.h>

#include "base/escape.h"
#include "base/table.h"
#include "ras/summary.h"

enum group { BY_CPU, BY_BANK, BY_DIMM, BY_DEVICE, NR_GROUPS };

static const struct {
	const char *word;
	const char *list;
	const char *key;
	bool is_number;
} groups[NR_GROUPS] = {
	[BY_CPU] = { "CPU", "cpus", "cpu", true },
	[BY_BANK] = { "bank", "banks", "bank", true },
	[BY_DIMM] = { "DIMM", "dimms", "dimm", false },
	[BY_DEVICE] = { "device", "devices", "device", false },
};

struct ras_row {
	enum group group;
	char *name;
	u64 counts[NR_SEVERITIES];
};

static void count_name(struct ras_summary *summary, enum group group, const char *name,
		       const struct ras_error *error)
{
	size_t i = 0;

	while (i < summary->nr_rows &&
	       (summary->rows[i].group != group || strcmp(summary->rows[i].name, name)))
		i++;
	if (i == summary->nr_rows) {
		summary->rows = xreallocarray(summary->rows, ++summary->nr_rows,
					      sizeof(*summary->rows));
		summary->rows[i] = (struct ras_row){ .group = group, .name = xstrdup(name) };
	}
	summary->rows[i].counts[error->severity] += error->count;
}

static void count_number(struct ras_summary *summary, enum group group, int number,
			 const struct ras_error *error)
{
	char name[16];

	snprintf(name, sizeof(name), "%d", number);
	count_name(summary, group, name, error);
}

void ras_summary_add(struct ras_summary *summary, struct ras_error *error)
{
	summary->total[error->severity] += error->count - error->repeated;
	summary->lost = add_lost(summary->lost, error->lost);
	if (error->cpu >= 0)
		count_number(summary, BY_CPU, error->cpu, error);
	if (error->bank >= 0)
		count_number(summary, BY_BANK, error->bank, error);
	if (error->dimm.length)
		count_name(summary, BY_DIMM, buf_string(&error->dimm), error);
	if (error->device.length)
		count_name(summary, BY_DEVICE, buf_string(&error->device), error);
}

static int compare_rows(const void *left, const void *right)
{
	const struct ras_row *a = left, *b = right;

	return a->group != b->group ? (int)a->group - (int)b->group : strverscmp(a->name, b->name);
}

static void add_json_counts(struct json *json, const u64 *counts)
{
	for (int i = 0; i < NR_SEVERITIES; i++)
		json_number(json, severity_name(i), counts[i]);
}

static void add_json_group(struct json *json, const struct ras_summary *summary, enum group group)
{
	json_array(json, groups[group].list);
	for (size_t i = 0; i < summary->nr_rows; i++) {
		const struct ras_row *row = &summary->rows[i];

		if (row->group != group)
			continue;
		json_object(json, NULL);
		if (groups[group].is_number)
			json_number(json, groups[group].key, strtoull(row->name, NULL, 10));
		else
			json_string(json, groups[group].key, row->name);
		add_json_counts(json, row->counts);
		json_end_object(json);
	}
	json_end_array(json);
}

static void print_json(struct buf *out, const struct ras_summary *summary)
{
	struct json json = { .out = out };

	json_object(&json, NULL);
	json_object(&json, "total");
	add_json_counts(&json, summary->total);
	json_end_object(&json);
	json_known(&json, "lost", summary->lost, summary->lost != PERSISTENT_UNKNOWN);
	for (int group = 0; group < NR_GROUPS; group++)
		add_json_group(&json, summary, group);
	json_end_object(&json);
	buf_char(out, '\n');
}

static void add_cells(struct table *table, const u64 *counts)
{
	for (int i = 0; i < NR_SEVERITIES; i++) {
		buf_unsigned(&table->cells, counts[i]);
		table_end_cell(table);
	}
}

/* The names come last, since a label may be of any width. */
static void print_table(struct buf *out, const struct ras_summary *summary)
{
	struct table table = { .align = "rrrrrl" };

	table_headings(&table, "CORRECTED UNCORRECTED FATAL INFO UNKNOWN WHERE");
	for (size_t i = 0; i < summary->nr_rows; i++) {
		add_cells(&table, summary->rows[i].counts);
		buf_printf(&table.cells, "%s ", groups[summary->rows[i].group].word);
		text_string(&table.cells, summary->rows[i].name);
		table_end_cell(&table);
	}
	add_cells(&table, summary->total);
	table_headings(&table, "total");
	table_finish(&table, out);
	if (summary->lost) {
		gap_describe(out, &(struct gap){ .lost = summary->lost }, -1);
		buf_char(out, '\n');
	}
}

void ras_summary_print(struct buf *out, struct ras_summary *summary, bool json)
{
	if (summary->nr_rows)
		qsort(summary->rows, summary->nr_rows, sizeof(*summary->rows), compare_rows);
	if (json)
		print_json(out, summary);
	else
		print_table(out, summary);
}

void ras_summary_free(struct ras_summary *summary)
{
	for (size_t i = 0; i < summary->nr_rows; i++)
		free(summary->rows[i].name);
	free(summary->rows);
}
