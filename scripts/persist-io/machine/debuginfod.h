/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_MACHINE_DEBUGINFOD_H
#define PERSIST_IO_MACHINE_DEBUGINFOD_H

#include "machine/machine.h"

/* For --debuginfod. Until this is called, no server is asked. Exits if none is named. */
void debuginfod_allow(void);

/* The path, to be freed, of a copy of the "debuginfo" or the "executable" of a build; or NULL. */
char *debuginfod_find(const char *kind, const struct build_id *id);

#endif
