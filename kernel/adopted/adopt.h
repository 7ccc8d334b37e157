/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_ADOPTED_ADOPT_H
#define _PERSISTENT_ADOPTED_ADOPT_H

#include "core/event.h"

int persistent_adopt(const struct persistent_adopt *arg, struct persistent_hold *hold,
		     struct persistent_refusal *why);

#endif /* _PERSISTENT_ADOPTED_ADOPT_H */
