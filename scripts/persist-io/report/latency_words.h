/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_REPORT_LATENCY_WORDS_H
#define PERSIST_IO_REPORT_LATENCY_WORDS_H

#include "report/latency.h"

/* Nanoseconds, in the unit that suits them. */
void describe_duration(struct buf *out, u64 time);

/* A few indented lines: who waited how long, and why. */
void describe_incident(struct buf *out, const struct latency *latency,
		       const struct incident *incident);

#endif
