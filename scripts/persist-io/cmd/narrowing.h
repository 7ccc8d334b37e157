/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CMD_NARROWING_H
#define PERSIST_IO_CMD_NARROWING_H

#include "report/report.h"

/* Asks the definition of the source's event, or what a file has kept of it. */
struct narrowing narrowing_of_source(const struct source *source);

#endif
