/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_DEFINED_HANDLERS_H
#define _PERSISTENT_DEFINED_HANDLERS_H

#include "defined/state.h"

void persistent_handlers_init(struct persistent_tap *tap);
perf_overflow_handler_t persistent_handler_for(const struct persistent_counter *counter);
persistent_hear_t *persistent_hearer_for(const struct persistent_tap *tap);
bool persistent_tap_wants_current(const struct persistent_tap *tap);

#endif /* _PERSISTENT_DEFINED_HANDLERS_H */
