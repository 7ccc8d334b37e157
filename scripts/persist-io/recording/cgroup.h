/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_RECORDING_CGROUP_H
#define PERSIST_IO_RECORDING_CGROUP_H

#include "recording/stream.h"

/*
 * The cgroup of a sample's task at that time, as a path from the root, such as "/" or
 * "/system.slice/a.service"; or NULL. It is not escaped, and lasts as long as the recording.
 */
const char *item_cgroup(const struct item *item);

#endif
