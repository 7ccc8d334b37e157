/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_MAPS_WATCH_H
#define _PERSISTENT_MAPS_WATCH_H

#include <linux/types.h>

struct persistent_lookout;
struct persistent_maps;
struct persistent_mirror;
struct persistent_watch;

size_t persistent_watch_cpu_cost(void);
struct persistent_watch *persistent_watch_alloc(size_t budget);
void persistent_watch_set_mirror(struct persistent_watch *watch, struct persistent_mirror *mirror);
void persistent_watch_resize(struct persistent_watch *watch, u64 bytes);
struct persistent_lookout *persistent_watch_add_cpu(struct persistent_watch *watch,
						    unsigned int cpu);
void persistent_watch_sample(struct persistent_lookout *lookout, u64 time);
int persistent_watch_query(struct persistent_watch *watch, struct persistent_maps *maps);
struct persistent_watch *persistent_watch_copy(struct persistent_watch *from);
void persistent_watch_free(struct persistent_watch *watch);

#endif /* _PERSISTENT_MAPS_WATCH_H */
