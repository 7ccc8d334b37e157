/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_CGROUP_H
#define PERSIST_IO_CREATE_CGROUP_H

#include "base/util.h"

/* Whether there is surely no cgroup at @path now, which is as the module shows it. */
bool cgroup_is_absent(const char *path);

/* These two take the value of -G: a path as in /proc/PID/cgroup, or a full one. It must exist. */

/* Its folder, for perf_event_open(). May refuse. */
int cgroup_open(const char *given);

/* Its "cgroup=" word; or NULL if the module cannot find it by path. May refuse. */
char *cgroup_word(const char *given);

#endif
