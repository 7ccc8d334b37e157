/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_GLOBS_H
#define PERSIST_IO_CREATE_GLOBS_H

#include "definition/definition.h"

/* Adds a copy of @glob for each tracepoint that it matches, and returns how many. May refuse. */
size_t add_matches(struct definition *def, struct mention glob);

/* Whether @pattern is @source, or its name without arguments, or a glob that matches that. */
bool source_matches(const char *source, const char *pattern);

/* For suggestions: the tracepoints, one on each line. Empty if they cannot be listed. */
const char *known_tracepoints(void);

#endif
