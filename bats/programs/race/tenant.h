/* SPDX-License-Identifier: GPL-2.0 */
/* The steps of the race for other modules, which come and go while events want their tracepoints. */
#ifndef TEST_RACE_TENANT_H
#define TEST_RACE_TENANT_H

#include <stdbool.h>

/* Does the guest have that one of the kernel's own modules? */
bool has_in_tree_tenant(void);

/* These two take a step each for our test module, and the next two for the kernel's. */
void step_cycle_ours(void);
void step_probe_ours(void);
void step_cycle_in_tree(void);
void step_probe_in_tree(void);

#endif
