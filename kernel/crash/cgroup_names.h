/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_CRASH_CGROUP_NAMES_H
#define _PERSISTENT_CRASH_CGROUP_NAMES_H

#include <linux/sizes.h>
#include <linux/types.h>

#define PERSISTENT_CGROUP_NAMES_SIZE	SZ_256K

int persistent_cgroup_names_start(bool survives);
void persistent_cgroup_names_stop(void);

#endif /* _PERSISTENT_CRASH_CGROUP_NAMES_H */
