/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_SOURCE_PMU_H
#define PERSIST_IO_CREATE_SOURCE_PMU_H

#include <linux/perf_event.h>

#include "machine/cpulist.h"

/* Sets the type and the configs, or refuses. Returns the CPUs that the PMU serves; NULL for all. */
struct cpulist *pmu_source_parse(const char *name, struct perf_event_attr *attr);

/* Has the machine several types of core, each with a PMU of its own? */
bool pmus_are_hybrid(void);

#endif
