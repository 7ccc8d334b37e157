/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_MAPS_RECENT_H
#define _PERSISTENT_MAPS_RECENT_H

#include <linux/types.h>

struct persistent_recent;
struct persistent_recent_entry;
struct persistent_sighting;

/**
 * struct persistent_news - why a process should be reported
 * @entry: where to note that it has been
 * @samples: how many it is known to have had
 * @hot: those are many
 * @urgent: the store may have nothing that fits it
 */
struct persistent_news {
	struct persistent_recent_entry *entry;
	unsigned int samples;
	bool hot;
	bool urgent;
};

struct persistent_recent *persistent_recent_alloc(size_t budget);
size_t persistent_recent_cost(const struct persistent_recent *recent);
bool persistent_recent_check(struct persistent_recent *recent,
			     const struct persistent_sighting *seen, u64 born,
			     struct persistent_news *news);
void persistent_recent_note(const struct persistent_sighting *seen,
			    const struct persistent_news *news);
void persistent_recent_doubt(struct persistent_recent *recent, u32 pid);
void persistent_recent_retire(struct persistent_recent *recent);

#endif /* _PERSISTENT_MAPS_RECENT_H */
