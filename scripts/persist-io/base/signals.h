/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_BASE_SIGNALS_H
#define PERSIST_IO_BASE_SIGNALS_H

#include <poll.h>

#include "base/util.h"

#define FOREVER (~0ULL)

/* From now on SIGTERM, SIGINT and SIGHUP only ask the process to stop. */
void stop_catch_signals(void);
bool stop_is_asked(void);

/* As poll(), for up to @timeout nanoseconds, but not once a stop has been asked for. */
void stop_poll(struct pollfd *fds, size_t count, u64 timeout);

/* While this is on, a process that is slow to stop fails, and blames its output. */
void stop_set_impatient(bool on);

#endif
