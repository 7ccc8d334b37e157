/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_MACHINE_HOST_H
#define PERSIST_IO_MACHINE_HOST_H

#include "machine/cpulist.h"
#include "machine/machine.h"

/* The machine that we run on. Readers must ask their recording's machine, which may be another. */
struct machine *host_machine(void);

/* Its "possible", "present" or "online" CPUs, to be freed. */
struct cpulist *host_cpus(const char *which);

#endif
