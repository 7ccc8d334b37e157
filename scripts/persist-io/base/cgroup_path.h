/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_BASE_CGROUP_PATH_H
#define PERSIST_IO_BASE_CGROUP_PATH_H

#include "base/util.h"

/* A path as a user gave it, spelt as the kernel does, to be freed; NULL if it is above the root. */
char *cgroup_path_parse(const char *given);

/* Whether @path is @folder, or below it. */
bool cgroup_is_within(const char *path, const char *folder);

#endif
