/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_MAPS_BUILD_ID_H
#define _PERSISTENT_MAPS_BUILD_ID_H

#include <linux/types.h>

struct file;

struct persistent_build_id {
	u8 size;
	u8 bytes[20];
};

void persistent_read_build_id(struct file *file, struct persistent_build_id *id);

#endif /* _PERSISTENT_MAPS_BUILD_ID_H */
