// SPDX-License-Identifier: GPL-2.0
/* Lines up columns of text. */
#include <stdlib.h>

#include "base/table.h"

#define COLUMN_GAP 2

void table_headings(struct table *table, const char *headings)
{
	for (; *headings; headings++)
		buf_char(&table->cells, *headings == ' ' ? '\0' : *headings);
	table_end_cell(table);
}

/* In characters, not bytes. */
static size_t width_of(const char *text)
{
	size_t width = 0;

	for (; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

void table_finish(struct table *table, struct buf *out)
{
	const char *first = table->cells.data, *end = first + table->cells.length;
	size_t columns = strlen(table->align), column = 0;
	size_t *widths = xcalloc(columns, sizeof(*widths));

	for (const char *cell = first; cell < end; cell += strlen(cell) + 1) {
		if (widths[column] < width_of(cell))
			widths[column] = width_of(cell);
		column = (column + 1) % columns;
	}
	for (const char *cell = first; cell < end; cell += strlen(cell) + 1) {
		size_t slack = widths[column] - width_of(cell);
		size_t before = table->align[column] == 'r' ? slack : 0;

		buf_fill(out, ' ', before);
		buf_str(out, cell);
		column = (column + 1) % columns;
		if (column)
			buf_fill(out, ' ', slack - before + COLUMN_GAP);
		else
			buf_char(out, '\n');
	}
	free(widths);
	buf_free(&table->cells);
}
