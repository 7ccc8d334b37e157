/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_READ_SAMPLE_H
#define _PERSISTENT_READ_SAMPLE_H

#include <linux/perf_event.h>

#include "uapi/perf_persistent.h"

struct persistent_buffer;
struct persistent_event;

/* What decides where a sample's parts are, and its period if it has none. */
struct persistent_layout {
	u64 sample_type;
	u64 read_format;
	u64 period;
};

/* A sample's parts: 0, -1 or NULL where it has none. The pointers are into it. */
struct persistent_sample {
	bool user;
	u64 ip;
	u32 pid;
	u32 tid;
	u64 time;
	u64 addr;
	u32 cpu;
	u64 period;
	const struct perf_callchain_entry *chain;
	const void *raw;
	u32 raw_size;
};

/* A place in a buffer of frames, and the losses up to there; starts zeroed. */
struct persistent_frames {
	size_t at;
	size_t frame_end;
	u64 lost;
};

static inline u64 persistent_lost_sum(u64 a, u64 b)
{
	return a == PERSISTENT_UNKNOWN || b == PERSISTENT_UNKNOWN ? PERSISTENT_UNKNOWN : a + b;
}

const struct perf_event_header *persistent_frames_next(struct persistent_frames *frames,
						       const struct persistent_buffer *buffer);
int persistent_sample_id_word(u64 sample_type);
bool persistent_sample_parse(const struct persistent_event *event, unsigned int ring,
			     const struct perf_event_header *record,
			     struct persistent_sample *sample);

#endif /* _PERSISTENT_READ_SAMPLE_H */
