/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_CORE_METER_H
#define _PERSISTENT_CORE_METER_H

#include "core/gauge.h"

struct persistent_event;

/**
 * struct persistent_meter - a count that lasts longer than any one perf event
 * @perf: what counts at present, or NULL
 * @gauge: reads it
 * @carried: what its predecessors counted
 * @zero: the total at the last clear
 * @selects: only some of what @perf counts is wanted, so its value is ignored
 * @selected: what has been wanted since then; written on @perf's CPU only
 *
 * Changes need the event's lock. Those to @perf, @carried and @selects also take
 * its count_lock, which is enough for a peek.
 */
struct persistent_meter {
	struct perf_event *perf;
	struct persistent_gauge gauge;
	struct persistent_count carried;
	struct persistent_count zero;
	bool selects;
	local64_t selected;
};

/* For @since, see persistent_gauge_now(). */
void persistent_meter_add(struct persistent_meter *meter, u64 since,
			  struct persistent_count *total);
void persistent_meter_zero(struct persistent_meter *meter, struct persistent_event *event,
			   u64 since);
struct perf_event *persistent_meter_replace(struct persistent_meter *meter,
					    struct persistent_event *event,
					    struct perf_event *perf);
void persistent_meter_select(struct persistent_meter *meter, struct persistent_event *event);
u64 persistent_meter_peek(const struct persistent_meter *meter);

/* Does suspend wipe it? perf has breakpoints down as software events. */
static inline bool persistent_uses_hardware(struct perf_event *perf)
{
	return !is_software_event(perf) || perf->attr.type == PERF_TYPE_BREAKPOINT;
}

#endif /* _PERSISTENT_CORE_METER_H */
