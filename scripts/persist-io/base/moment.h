/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_BASE_MOMENT_H
#define PERSIST_IO_BASE_MOMENT_H

#include "base/util.h"

enum moment_base {
	MOMENT_NONE,
	MOMENT_RECORDS,		/* on the records' own clock */
	MOMENT_WALL,		/* since 1970 */
	MOMENT_AGO,		/* before now */
};

struct moment {
	enum moment_base base;
	s64 time;		/* in nanoseconds */
};

/* Text such as "90", "30s" or "1h 30min". Returns false if it is none, or over 146 years. */
bool duration_parse(const char *text, s64 *duration);

/*
 * Returns NULL, or what is wrong with @text. Where that can mean several
 * instants, @latest picks the last of them, and otherwise it is the first.
 */
const char *moment_parse(const char *text, bool latest, struct moment *moment);

#endif
