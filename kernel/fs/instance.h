/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_FS_INSTANCE_H
#define _PERSISTENT_FS_INSTANCE_H

#include <linux/device.h>
#include <linux/kobject.h>

struct persistent_event;

/**
 * struct persistent_files - where an event shows in user space
 * @event: for the files' callbacks, which have all returned before it is freed
 * @kobj: instances/NAME. Its last put frees this structure, and nothing else.
 * @alias: events/NAME
 * @device: /dev/persistent/NAME, or NULL
 */
struct persistent_files {
	struct persistent_event *event;
	struct kobject kobj;
	struct device_attribute alias;
	struct device *device;
};

int persistent_instance_add(struct persistent_event *event);
void persistent_instance_remove(struct persistent_event *event);
int persistent_instances_create(struct kobject *pmu);
void persistent_instances_destroy(void);

#endif /* _PERSISTENT_FS_INSTANCE_H */
