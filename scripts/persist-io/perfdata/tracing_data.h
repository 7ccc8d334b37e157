/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_PERFDATA_TRACING_DATA_H
#define PERSIST_IO_PERFDATA_TRACING_DATA_H

#include "base/buf.h"
#include "recording/format.h"

/* A tracepoint that a dump has beside those of the recording. */
struct made_source {
	struct source source;
	struct kind kind;
	struct trace_format format;
};

/*
 * Adds the formats of the event's tracepoints, as perf wants them; or nothing if
 * it has none. A source that was given by number gets its tracepoint's name.
 */
void tracing_data_add(struct buf *out, struct recording *recording, const struct made_source *made);

#endif
