/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_PMU_FEED_H
#define _PERSISTENT_PMU_FEED_H

#include <linux/types.h>

struct perf_event;
struct persistent_feed;

struct persistent_feed *persistent_feed_open(struct perf_event *perf, u32 id);
void persistent_feed_close(struct persistent_feed *feed);
void persistent_feed_unmapped(struct persistent_feed *feed);
u64 persistent_feed_count(struct persistent_feed *feed);
int persistent_feed_init(void);
void persistent_feed_exit(void);

#endif /* _PERSISTENT_PMU_FEED_H */
