/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_ADOPTED_PRODUCER_H
#define _PERSISTENT_ADOPTED_PRODUCER_H

#include "core/event.h"

extern const struct persistent_producer persistent_adopted_producer;

#endif /* _PERSISTENT_ADOPTED_PRODUCER_H */
