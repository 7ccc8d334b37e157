/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_BASE_TABLE_H
#define PERSIST_IO_BASE_TABLE_H

#include "base/buf.h"

/* Text in columns as wide as their widest cell. */
struct table {
	const char *align;	/* 'l' or 'r' for each column */
	struct buf cells;	/* row by row, each ended by a NUL */
};

/* Add the cell's text to @cells, then end it. */
static inline void table_end_cell(struct table *table)
{
	buf_char(&table->cells, '\0');
}

/* Whole cells, given as words with a blank between. */
void table_headings(struct table *table, const char *headings);

/* Adds the rows to @out, and frees them. */
void table_finish(struct table *table, struct buf *out);

#endif
