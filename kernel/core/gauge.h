/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_CORE_GAUGE_H
#define _PERSISTENT_CORE_GAUGE_H

#include <linux/perf_event.h>

struct persistent_count {
	u64 value;
	u64 enabled;
	u64 running;
};

/**
 * struct persistent_gauge - has a perf event's count updated when its CPU is asked
 * @node: in the list of @cpu, or the table of those that follow tasks; or in neither
 * @perf: the event, while @node is in use
 * @cpu: where @perf was last seen, or -1 if it follows a task
 * @joined: the moment when @node was put there; no earlier answer of a CPU's covers it
 * @settle: optional, and constant: called on that CPU afterwards, with interrupts off
 *
 * It starts zeroed. The functions below need the lock of the event that owns it.
 */
struct persistent_gauge {
	struct hlist_node node;
	struct perf_event *perf;
	int cpu;
	u64 joined;
	void (*settle)(struct persistent_gauge *gauge);
};

void persistent_gauge_set(struct persistent_gauge *gauge, struct perf_event *perf);
struct persistent_count persistent_gauge_read(struct persistent_gauge *gauge,
					      struct perf_event *perf, u64 since);

/* For @since: an answer that a CPU has given from this moment on is new enough. Never 0. */
u64 persistent_gauge_now(void);

/* Does such an event fire at points in the code, rather than on a timer or counter? */
static inline bool persistent_is_discrete(u32 type, u64 config)
{
	return type == PERF_TYPE_TRACEPOINT || type == PERF_TYPE_BREAKPOINT ||
	       (type == PERF_TYPE_SOFTWARE && config != PERF_COUNT_SW_CPU_CLOCK &&
		config != PERF_COUNT_SW_TASK_CLOCK);
}

#endif /* _PERSISTENT_CORE_GAUGE_H */
