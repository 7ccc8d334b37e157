/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_MACHINE_HOST_KERNEL_H
#define PERSIST_IO_MACHINE_HOST_KERNEL_H

#include "machine/machine.h"

/* These answer for host.c, as struct machine_ops describes. */
void host_load_ksyms(struct machine *machine, struct ksyms *ksyms);
void host_kernel_code(struct machine *machine, struct kernel_code *code);

struct build_id host_kernel_id(void);

/* That among some ELF notes, which may be NULL if @size is 0. */
struct build_id build_id_in_notes(const char *notes, size_t size);

#endif
