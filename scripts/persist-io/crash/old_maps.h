/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CRASH_OLD_MAPS_H
#define PERSIST_IO_CRASH_OLD_MAPS_H

#include "crash/remains.h"
#include "recording/recording.h"

/* As a recording's maps(), for the event with that serial number. */
enum maps_answer old_maps_find(const struct remains *remains, u64 event, int pid, u64 time,
			       struct kept_maps *kept);

#endif
