/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_ADOPTED_RINGS_H
#define _PERSISTENT_ADOPTED_RINGS_H

#include "core/event.h"

int persistent_adopt_rings(struct persistent_event *event, struct persistent_refusal *why);
int persistent_adopted_rings_start(struct persistent_event *event, struct persistent_refusal *why);
void persistent_adopted_rings_stop(struct persistent_event *event);

#endif /* _PERSISTENT_ADOPTED_RINGS_H */
