/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_DECODE_NAMES_H
#define PERSIST_IO_DECODE_NAMES_H

#include "machine/machine.h"

/*
 * What numbers mean on the recorded machine, if that is x86-64 or arm64. Each gives NULL
 * if it does not know, and otherwise a word that needs no escaping and lasts until exit.
 */

/* Such as "openat". It is the 64-bit call: a 32-bit process has other numbers. */
const char *syscall_name(struct machine *machine, s64 nr);

/* Such as "EISDIR", for 21 or -21. Give it a call's result only if that is negative. */
const char *errno_name(struct machine *machine, s64 err);

/* Such as "SIGKILL". Real-time signals have none, as each C library counts them its own way. */
const char *signal_name(struct machine *machine, s64 sig);

#endif
