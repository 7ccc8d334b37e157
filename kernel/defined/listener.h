/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_DEFINED_LISTENER_H
#define _PERSISTENT_DEFINED_LISTENER_H

#include "defined/state.h"

/* For a tap that is direct. These need the event's lock. */
void persistent_direct_run(struct persistent_tap *tap, bool runs);
void persistent_direct_settle(struct persistent_tap *tap, unsigned int cpu);

#endif /* _PERSISTENT_DEFINED_LISTENER_H */
