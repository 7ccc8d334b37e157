/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_MODULE_RESERVED_H
#define PERSIST_IO_MODULE_RESERVED_H

#include <perf_persistent_crash.h>

#include "base/util.h"

#define RESERVED_DEVICE "/dev/persistent-reserved"

/* What the loaded module was given as reserved=, to be freed; or NULL if nothing. */
char *reserved_option(void);

/* False if the module is absent or too old, or this user may not ask. */
bool reserved_describe(struct persistent_reserved *reserved);

#endif
