/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CMD_FREEZE_DUMP_H
#define PERSIST_IO_CMD_FREEZE_DUMP_H

#include "cmd/dump_folder.h"
#include "module/freeze.h"

/* A frozen event or a snapshot. Its creation tells it from a later one of the same name. */
struct frozen_event {
	const char *name;
	u64 created;
	const struct freeze *freeze;
};

/* Saves it, unless it is there, and prints its path. Returns false if the event has gone. */
bool freeze_dump(const struct frozen_event *event, u64 boot_real, const struct dump_folder *folder);

/* Makes the folder if need be, and exits unless a dump of the event could be saved in it. */
void freeze_prepare_dump(const char *name, const struct dump_folder *folder);

#endif
