/* SPDX-License-Identifier: GPL-2.0 */
/* The paths that the module leaves to a work: a CPU that comes up, and a process's maps. */
#ifndef TEST_STARVE_WORKERS_H
#define TEST_STARVE_WORKERS_H

#include "starve/sweep.h"

/* It ends with one that has no name. test_shortage must have been loaded for their function. */
extern const struct path worker_paths[];

#endif
