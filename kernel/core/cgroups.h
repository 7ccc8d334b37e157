/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_CORE_CGROUPS_H
#define _PERSISTENT_CORE_CGROUPS_H

struct persistent_cgroup;
struct persistent_event;

int persistent_cgroups_query(const struct persistent_event *event, struct persistent_cgroup *arg);
int persistent_cgroups_init(void);
void persistent_cgroups_exit(void);

#endif /* _PERSISTENT_CORE_CGROUPS_H */
