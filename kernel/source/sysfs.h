/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_SOURCE_SYSFS_H
#define _PERSISTENT_SOURCE_SYSFS_H

#define PERSISTENT_PMU_FOLDERS	"bus/event_source/devices"

char *persistent_sysfs_read(const char *pmu, const char *folder, const char *name);

#endif /* _PERSISTENT_SOURCE_SYSFS_H */
