/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_MODULE_CGROUPS_H
#define PERSIST_IO_MODULE_CGROUPS_H

#include "recording/recording.h"

/* Whether the module that is loaded knows of PERSISTENT_READ_CGROUPS. @event is any live one. */
bool cgroups_are_recorded(const struct recording *event);

/* The cgroup op of a live event. Paths last until the program exits. */
const char *cgroups_path(const struct recording *event, u64 id);

#endif
