/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_STATUS_UNITS_H
#define PERSIST_IO_STATUS_UNITS_H

#include "module/instance.h"

void add_size(struct buf *out, u64 bytes);
void add_duration(struct buf *out, u64 time);

/* Starts a line of status. */
void add_label(struct buf *out, const char *label);

/* Only hits add up. Returns false if no source counts those. */
bool sum_hits(const struct activity *activity, u64 *hits);

/* A source's count, as a time if it is one. */
void add_amount(struct buf *out, const struct source_count *count, u64 amount);

/* "4.0s of cpu-clock,+1": the first source that counts no hits, and how many more. False if none. */
bool add_other_counts(struct buf *out, const struct activity *activity);

#endif
