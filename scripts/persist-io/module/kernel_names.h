/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_MODULE_KERNEL_NAMES_H
#define PERSIST_IO_MODULE_KERNEL_NAMES_H

#include "recording/sample.h"

/* The ops ksym and kernel_place of a live event. Symbols last until the program exits. */
const struct ksym *kernel_names_find(const struct sample *sample, u64 address);
bool kernel_names_place(const struct sample *sample, u64 address, struct kernel_place *place);

/* Call this when a pass begins: its samples may be from code that came after the last look. */
void kernel_names_expire(void);

#endif
