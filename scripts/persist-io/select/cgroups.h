/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SELECT_CGROUPS_H
#define PERSIST_IO_SELECT_CGROUPS_H

#include "select/selection.h"

/* Whether @cgroup is one of @paths, or below one. */
bool cgroups_hold(const struct patterns *paths, const char *cgroup);

/* If one of @paths is the end of the path of @cgroup or of one above it, that path's length; or 0. */
size_t cgroups_guess(const struct patterns *paths, const char *cgroup);

#endif
