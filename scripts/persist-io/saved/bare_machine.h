/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SAVED_BARE_MACHINE_H
#define PERSIST_IO_SAVED_BARE_MACHINE_H

#include "machine/machine.h"

/* The answers of a machine of which nothing is known. Copy them, and set @facts at least. */
extern const struct machine_ops bare_machine_ops;

#endif
