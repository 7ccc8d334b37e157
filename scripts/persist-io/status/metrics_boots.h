/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_STATUS_METRICS_BOOTS_H
#define PERSIST_IO_STATUS_METRICS_BOOTS_H

#include "status/metrics_text.h"

/* Adds nothing on a machine that has no use for them, or for a user who may not know. */
void metrics_add_boots(struct metrics *metrics);

#endif
