/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_RING_EXPAND_H
#define _PERSISTENT_RING_EXPAND_H

#include <uapi/linux/perf_event.h>

#include "uapi/perf_persistent.h"

/* The bytes of a tracepoint's record that a compact record's header stands for. */
#define PERSISTENT_RAW_SKIP	4

/* What every expanded sample has. */
#define PERSISTENT_SAMPLE_TYPE	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | \
				 PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)

/* The id of a source of a definition. perf takes 0 for "no id". */
static inline u64 persistent_source_id(unsigned int index)
{
	return index + 1;
}

size_t persistent_record_expand(const struct persistent_record *record,
				const struct persistent_task *task, u16 type, bool with_comm,
				int cpu, void *out, size_t room);

#endif /* _PERSISTENT_RING_EXPAND_H */
