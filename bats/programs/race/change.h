/* SPDX-License-Identifier: GPL-2.0 */
/* The steps of the race that make and change events. */
#ifndef TEST_RACE_CHANGE_H
#define TEST_RACE_CHANGE_H

#include <stdbool.h>
#include <sys/types.h>

/*
 * Adopt the tracepoint on each CPU that is up, or for the task @pid. It is left stopped unless
 * @running. Returns as the ioctl does.
 */
int adopt_tracepoint(int control, const char *name, pid_t pid, bool keep, bool running);

void step_create(void);
void step_adopt(void);
void step_detach(void);
void step_switch(void);

#endif
