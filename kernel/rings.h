/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_RINGS_H
#define _PERSISTENT_RINGS_H

#include "event.h"

int persistent_adopt_rings(struct persistent_event *event, struct persistent_refusal *why);

#endif /* _PERSISTENT_RINGS_H */
