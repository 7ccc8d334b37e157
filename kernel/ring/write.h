/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_RING_WRITE_H
#define _PERSISTENT_RING_WRITE_H

#include "ring/compact.h"

u64 persistent_record_write(struct persistent_compact *compact, unsigned int source, u64 period,
			    struct pt_regs *regs, const struct perf_callchain_entry *chain,
			    const struct perf_raw_frag *trace);
void persistent_record_write_hit(struct persistent_compact *compact, unsigned int source,
				 struct pt_regs *regs, const struct perf_raw_frag *trace);
u64 persistent_record_write_chain(struct persistent_compact *compact, unsigned int source,
				  struct pt_regs *regs, const struct perf_callchain_entry *chain,
				  const struct perf_raw_frag *trace);
u64 persistent_record_write_for(struct persistent_compact *compact, unsigned int source,
				const struct persistent_owner *owner, unsigned long ip,
				const struct perf_raw_frag *trace);

#endif /* _PERSISTENT_RING_WRITE_H */
