/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_DEFINED_SLICES_H
#define _PERSISTENT_DEFINED_SLICES_H

#include "defined/state.h"

int persistent_slices_start(struct persistent_tap *tap, struct persistent_refusal *why);
void persistent_slices_stop(struct persistent_tap *tap);
void persistent_slices_settle_here(struct persistent_gauge *gauge);
void persistent_slices_settle(struct persistent_tap *tap, unsigned int cpu);

#endif /* _PERSISTENT_DEFINED_SLICES_H */
