/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_OPEN_ERROR_H
#define PERSIST_IO_CREATE_OPEN_ERROR_H

#include "create/source.h"

/* perf gives only an errno. These find the cause, and refuse with it. */
void __noreturn refuse_source(const struct selector *source, const struct perf_event_attr *attr,
			      int task, int cpu, unsigned long flags, int error);
void __noreturn refuse_filter(const struct selector *source, int error);

#endif
