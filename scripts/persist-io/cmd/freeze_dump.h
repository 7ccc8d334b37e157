/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CMD_FREEZE_DUMP_H
#define PERSIST_IO_CMD_FREEZE_DUMP_H

#include "module/freeze.h"

/* Saves the freeze of event @name in the folder @path, unless it is there, and prints its path. */
void freeze_dump(const char *name, const struct freeze *freeze, u64 boot_real, const char *path);

/* Makes that folder if need be, and exits unless a dump could be saved in it. */
void freeze_prepare_dump(const char *name, const char *path);

#endif
