/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_TAKEOVER_H
#define PERSIST_IO_CREATE_TAKEOVER_H

#include <sys/types.h>

/* Makes the perf events of @pid an event that @control holds, or refuses. */
void take_over(int control, const char *name, pid_t pid);

#endif
