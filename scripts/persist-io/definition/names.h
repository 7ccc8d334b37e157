/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_DEFINITION_NAMES_H
#define PERSIST_IO_DEFINITION_NAMES_H

#include <linux/perf_event.h>

#include "base/buf.h"

#define NAME_RULE "a letter, then up to 62 letters, digits, '_' or '-'"

/* Whether @text follows NAME_RULE. */
bool is_name(const char *text);

/* Refuses what the module would not take as an event's name. */
void check_event_name(const char *name);

/*
 * Sets the type and config for one of perf's names, or for TYPE:CONFIG. Returns
 * false for any other source, and refuses numbers that do not fit.
 */
bool source_numbers(const char *name, struct perf_event_attr *attr);

/* Adds perf's names, with a blank before each. */
void list_generic_names(struct buf *out);

/* Decimal, or hexadecimal after 0x. Returns the rest, or NULL. */
const char *take_number(const char *text, u64 *value);

/* No tracepoint has a slash, and in brackets or quotes those characters are plain ones. */
static inline bool is_glob(const char *source)
{
	return strcspn(source, "*?[") < strcspn(source, "(\"") && !strchr(source, '/');
}

static inline bool is_set(const char *source)
{
	return *source == '@';
}

static inline bool is_breakpoint(const char *source)
{
	return !strncmp(source, "mem:", strlen("mem:"));
}

/* A path, a breakpoint's length and a probe's arguments all come after a colon. */
static inline bool is_pmu_event(const char *source)
{
	return source[strcspn(source, ":/")] == '/';
}

#endif
