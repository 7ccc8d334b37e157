/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_DIRECT_CPUS_H
#define _PERSISTENT_DIRECT_CPUS_H

#include <linux/types.h>

u64 persistent_cpu_uptime(unsigned int cpu);
void persistent_hits_drain(void);
int persistent_direct_init(void);
void persistent_direct_exit(void);

#endif /* _PERSISTENT_DIRECT_CPUS_H */
