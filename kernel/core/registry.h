/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_CORE_REGISTRY_H
#define _PERSISTENT_CORE_REGISTRY_H

#include <linux/types.h>

struct persistent_event;
struct persistent_files_ops;
struct persistent_hold;
struct persistent_refusal;

int persistent_event_add(struct persistent_event *event, struct persistent_hold *hold,
			 struct persistent_refusal *why);
void persistent_registry_start_publishing(const struct persistent_files_ops *ops);
bool persistent_registry_shed(struct persistent_event *event, unsigned int keep);

int persistent_hold_take(struct persistent_hold *hold, u32 id);
void persistent_hold_drop(struct persistent_hold *hold);

int persistent_detach_words(const char *text, void *unused, struct persistent_refusal *why);
int persistent_detach_events(struct persistent_event *const *events, unsigned int nr, bool detach,
			     struct persistent_refusal *why);

char *persistent_detached_render(void *unused);
char *persistent_holders_render(void *event);
void persistent_registry_exit(void);

#endif /* _PERSISTENT_CORE_REGISTRY_H */
