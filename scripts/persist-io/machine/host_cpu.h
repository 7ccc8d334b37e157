/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_MACHINE_HOST_CPU_H
#define PERSIST_IO_MACHINE_HOST_CPU_H

#include "machine/machine.h"

/* Fills in what it can of @cpu_description and @cpu_id. The strings last. */
void host_describe_cpu(struct machine_facts *facts);

#endif
