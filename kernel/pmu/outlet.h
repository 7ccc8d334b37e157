/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_PMU_OUTLET_H
#define _PERSISTENT_PMU_OUTLET_H

#include <linux/perf_event.h>
#include <linux/spinlock.h>

struct persistent_sample;

/**
 * struct persistent_outlet - the way into the ring of a perf event on our PMU
 * @lock: held while @perf is used. It keeps interrupts off, as perf expects.
 * @perf: NULL once perf is freeing it
 * @cpu: its CPU, the only one that may write to its ring
 * @remapped: its ring has been unmapped since @header was looked up
 * @opener: the task that opened it
 * @busy: @opener has been running whenever we looked, ever since @busy_since
 * @busy_since: in jiffies
 * @mm: its opener's address space, where the ring should be mapped
 * @rb: the ring that the rest describe; only compared
 * @header: that ring's header page, or NULL if there is no reader to wait for
 * @size: bytes of data in it
 */
struct persistent_outlet {
	raw_spinlock_t lock;
	struct perf_event *perf;
	int cpu;
	bool remapped;
	struct task_struct *opener;
	bool busy;
	unsigned long busy_since;
	struct mm_struct *mm;
	const struct perf_buffer *rb;
	struct page *header;
	u64 size;
};

void persistent_outlet_init(struct persistent_outlet *outlet, struct perf_event *perf);
void persistent_outlet_close(struct persistent_outlet *outlet);
void persistent_outlet_release(struct persistent_outlet *outlet);
bool persistent_outlet_prepare(struct persistent_outlet *outlet);
bool persistent_outlet_put(struct persistent_outlet *outlet,
			   const struct persistent_sample *sample);
void persistent_outlet_lose(struct persistent_outlet *outlet, u64 samples);

#endif /* _PERSISTENT_PMU_OUTLET_H */
