/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CMD_RECOVER_BOOT_H
#define PERSIST_IO_CMD_RECOVER_BOOT_H

#include "crash/folder.h"
#include "crash/remains.h"

/*
 * Saves each of a boot's events as a dump in @folder, prints its path, and says how the boot
 * ended. A dump that is there already is left, unless it was of damaged memory
 * and this is not. Returns false if one could not be written.
 */
bool recover_boot(const struct remains *remains, const char *folder);

/* Tells of the boots that @label's has displaced: with @again, also of those that @folder knows of. */
void report_lost_boots(const struct persistent_boot *label, const char *folder, bool again);

#endif
