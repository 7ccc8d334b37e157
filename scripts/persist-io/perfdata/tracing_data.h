/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_PERFDATA_TRACING_DATA_H
#define PERSIST_IO_PERFDATA_TRACING_DATA_H

#include "base/buf.h"
#include "recording/recording.h"

/*
 * Adds the formats of the event's tracepoints, as perf wants them; or nothing if
 * it has none. A source that was given by number gets its tracepoint's name.
 */
void tracing_data_add(struct buf *out, struct recording *recording);

#endif
