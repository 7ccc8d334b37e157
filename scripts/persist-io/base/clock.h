/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_BASE_CLOCK_H
#define PERSIST_IO_BASE_CLOCK_H

#include <time.h>

#include "base/buf.h"

/* In nanoseconds. */
u64 clock_now(clockid_t clock);

/* Nanoseconds since 1970 as local time, in the form of RFC 3339, with or without microseconds. */
void add_wall_time(struct buf *out, u64 real_time, bool microseconds);

/* Nanoseconds as seconds, to the microsecond. */
void add_seconds(struct buf *out, u64 time, size_t width);

#endif
