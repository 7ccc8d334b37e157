/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_DIRECT_SYSCALLS_H
#define _PERSISTENT_DIRECT_SYSCALLS_H

#include "direct/class.h"

struct persistent_junction;

/* Stands for all of syscalls:*, and has no probe or fields of its own. */
extern const struct persistent_class persistent_syscall_class;

void persistent_syscalls_init(void);
bool persistent_syscall_fits(struct trace_event_call *call);
/* The caller serializes these two. */
int persistent_syscall_add(struct persistent_junction *junction);
void persistent_syscall_remove(struct persistent_junction *junction);

#endif /* _PERSISTENT_DIRECT_SYSCALLS_H */
