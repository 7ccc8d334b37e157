/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_STATUS_TRIGGERS_H
#define PERSIST_IO_STATUS_TRIGGERS_H

#include "module/instance.h"

/* The cells of list. Each adds nothing if the event has no part in that. */
void add_freeze_cell(struct buf *out, const struct instance *instance);
void add_snapshots_cell(struct buf *out, const struct instance *instance);

/* The lines of status. */
void add_trigger_lines(struct buf *out, const struct instance *instance);

#endif
