/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_CORE_RESIZE_H
#define _PERSISTENT_CORE_RESIZE_H

#include <linux/types.h>

struct persistent_event;
struct persistent_refusal;
struct persistent_resize;

/* Hold the event's lock from the first of these to the last, and not the hotplug lock. */
struct persistent_resize *persistent_resize_prepare(struct persistent_event *event, u64 size,
						    const char *word,
						    struct persistent_refusal *why);
int persistent_resize_commit(struct persistent_resize *resize, struct persistent_refusal *why);
void persistent_resize_finish(struct persistent_resize *resize);

#endif /* _PERSISTENT_CORE_RESIZE_H */
