/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_OPEN_H
#define PERSIST_IO_CREATE_OPEN_H

#include "definition/definition.h"

/* Makes the detached event of a settled definition that needs perf, or refuses. */
void open_event(const struct definition *def);

#endif
