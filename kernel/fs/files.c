// SPDX-License-Identifier: GPL-2.0
/*
 * All of an event's files, as the registry and freezing see them.
 */
#include <linux/sysfs.h>

#include "fs/device.h"
#include "fs/files.h"
#include "fs/instance.h"

static int add(struct persistent_event *event)
{
	struct device *device;
	int err = persistent_instance_add(event);

	if (err)
		return err;
	device = persistent_device_add(event);
	if (IS_ERR(device))
		return PTR_ERR(device);
	event->files->device = device;
	return 0;
}

static void remove(struct persistent_event *event)
{
	if (!event->files)
		return;
	if (event->files->device)
		device_unregister(event->files->device);
	persistent_instance_remove(event);
}

static void announce(struct persistent_event *event, bool frozen)
{
	sysfs_notify(&event->files->kobj, NULL, "frozen");
	if (frozen)
		kobject_uevent(&event->files->device->kobj, KOBJ_CHANGE);
}

static void announce_snapshot(struct persistent_event *event)
{
	sysfs_notify(&event->files->kobj, NULL, "latest_snapshot");
}

const struct persistent_files_ops persistent_files_ops = {
	.add			= add,
	.remove			= remove,
	.announce		= announce,
	.announce_snapshot	= announce_snapshot,
};
