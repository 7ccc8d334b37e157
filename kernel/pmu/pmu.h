/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_PMU_PMU_H
#define _PERSISTENT_PMU_PMU_H

#include <linux/types.h>

struct kobject;

bool persistent_pmu_is_type(u32 type);
struct kobject *persistent_pmu_kobj(void);
int persistent_pmu_init(void);
void persistent_pmu_exit(void);

#endif /* _PERSISTENT_PMU_PMU_H */
