/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_CREATE_H
#define PERSIST_IO_CREATE_CREATE_H

#include "definition/definition.h"

/* Makes the detached event that the options of create describe, or exits with the reason. */
void create_event(struct definition *def);

#endif
