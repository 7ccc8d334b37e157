/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TEST_RACE_SLOW_H
#define TEST_RACE_SLOW_H

/* Make an event with a slow- trigger, and wait for so long that it must fire. */
void step_slow(void);

#endif
