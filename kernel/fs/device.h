/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_FS_DEVICE_H
#define _PERSISTENT_FS_DEVICE_H

struct device;
struct persistent_event;

struct device *persistent_device_add(struct persistent_event *event);
int persistent_device_init(void);
void persistent_device_exit(void);

#endif /* _PERSISTENT_FS_DEVICE_H */
