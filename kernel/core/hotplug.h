/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_CORE_HOTPLUG_H
#define _PERSISTENT_CORE_HOTPLUG_H

#include <linux/cpumask.h>

struct persistent_event;

bool persistent_hotplug_stayed_up(const struct persistent_event *event, unsigned int cpu);
int persistent_hotplug_add(struct persistent_event *event);
void persistent_hotplug_resume(struct persistent_event *event, const struct cpumask *cpus);
void persistent_hotplug_remove(struct persistent_event *event);
bool persistent_hotplug_is_ready(void);
void persistent_hotplug_flush(void);
int persistent_hotplug_init(void);
void persistent_hotplug_exit(void);

#endif /* _PERSISTENT_CORE_HOTPLUG_H */
