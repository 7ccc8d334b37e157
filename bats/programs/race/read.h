/* SPDX-License-Identifier: GPL-2.0 */
/* The steps of the race that read events through sysfs and their devices. */
#ifndef TEST_RACE_READ_H
#define TEST_RACE_READ_H

void step_query(void);
void step_read(void);
void step_follow(void);
void step_map(void);

#endif
