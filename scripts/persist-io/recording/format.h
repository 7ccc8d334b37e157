/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_RECORDING_FORMAT_H
#define PERSIST_IO_RECORDING_FORMAT_H

#include "recording/recording.h"

struct trace_format {
	char *system;
	char *name;
	char *text;		/* the format file */
	bool is_from_file;	/* rather than from the kernel, so it may hold anything */
};

/*
 * Finds the format of a tracepoint source. If there is none to be had, it
 * says so on stderr, once a run, and returns false.
 */
bool trace_format_load(struct trace_format *format, const struct source *source);
void trace_format_free(struct trace_format *format);

bool source_has_own_format(const struct source *source);

/* What users call a source that has this format, to be freed. */
char *trace_format_source_name(const struct trace_format *format, const struct source *source);

/* Whether a field may point to one of the strings in printk_formats. */
static inline bool trace_format_has_string_pointer(const struct trace_format *format)
{
	return strstr(format->text, "char *");
}

#endif
