/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_RING_EXPAND_H
#define _PERSISTENT_RING_EXPAND_H

#include <linux/perf_event.h>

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

/* Whose a record is: what one with PERSISTENT_RECORD_TASK says, for itself and the next. */
struct persistent_owner {
	struct persistent_task task;
	u32 cgroup;
};

/* What is to come before an expanded sample. */
enum persistent_preface {
	PERSISTENT_PREFACE_NONE,
	PERSISTENT_PREFACE_COMM,
	PERSISTENT_PREFACE_CGROUP,	/* a COMM as struct persistent_comm */
};

size_t persistent_record_expand(const struct persistent_record *record,
				const struct persistent_owner *owner, u16 type,
				enum persistent_preface preface, int cpu, void *out, size_t room);

#endif /* _PERSISTENT_RING_EXPAND_H */
