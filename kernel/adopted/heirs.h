/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_ADOPTED_HEIRS_H
#define _PERSISTENT_ADOPTED_HEIRS_H

#include "uapi/perf_persistent.h"

struct persistent_event;

int persistent_heirs_start(struct persistent_event *event, struct persistent_refusal *why);
void persistent_heirs_stop(struct persistent_event *event);

#endif /* _PERSISTENT_ADOPTED_HEIRS_H */
