/* SPDX-License-Identifier: GPL-2.0 */
/* The steps of the race that take away a CPU, or the module. */
#ifndef TEST_RACE_MACHINE_H
#define TEST_RACE_MACHINE_H

void step_hotplug(void);
void step_choose_path(void);
void step_reload(void);

#endif
