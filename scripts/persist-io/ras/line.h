/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_RAS_LINE_H
#define PERSIST_IO_RAS_LINE_H

#include "ras/error.h"
#include "ras/events.h"

/* Each adds a line without its newline. */
void ras_error_line(struct buf *out, struct ras_event *from, const struct item *item,
		    struct ras_error *error);
void ras_gap_line(struct buf *out, struct ras_event *from, const struct item *item, bool json);

#endif
