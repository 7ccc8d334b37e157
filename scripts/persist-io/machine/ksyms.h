/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_MACHINE_KSYMS_H
#define PERSIST_IO_MACHINE_KSYMS_H

#include "base/util.h"

struct ksym {
	u64 address;
	char *name;
	char *module;		/* NULL for the kernel itself */
};

/* The running kernel's symbol at @address, or NULL. The first call reads them all. */
const struct ksym *ksym_find(u64 address);

/* The symbol that starts the kernel, found without reading the rest; 0 if it is hidden. */
u64 ksym_text_start(const char **name);

#endif
