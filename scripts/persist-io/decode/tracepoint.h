/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_DECODE_TRACEPOINT_H
#define PERSIST_IO_DECODE_TRACEPOINT_H

#include "decode/fields.h"
#include "decode/meanings.h"
#include "recording/format.h"
#include "recording/sample.h"

struct tracepoint {
	char *name;		/* as trace_format_source_name() gives it */
	struct fields fields;
	struct meanings meanings;
	struct tep_event *format;
	bool printable;		/* whether libtraceevent can follow the print format */
};

/* NULL if the format cannot be read or parsed, which is reported on stderr. */
struct tracepoint *tracepoint_load(const struct source *source);
void tracepoint_free(struct tracepoint *tracepoint);

/*
 * Replaces a print format that libtraceevent cannot parse, and perf would warn of. Returns
 * false if the whole format is unfit for it.
 */
bool tracepoint_mend_format(struct trace_format *format, struct machine *machine);

/* The sample's fields as ftrace would print them, or else as name=value; then their meanings. */
void tracepoint_text(struct buf *out, const struct tracepoint *tracepoint,
		     const struct sample *sample);

#endif
