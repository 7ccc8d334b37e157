/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_DEFINED_CHANGE_H
#define _PERSISTENT_DEFINED_CHANGE_H

#include <linux/types.h>

struct persistent_definition;
struct persistent_event;
struct persistent_refusal;

int persistent_change_apply(struct persistent_event *event, struct persistent_definition *def,
			    bool only_try, struct persistent_refusal *why);

#endif /* _PERSISTENT_DEFINED_CHANGE_H */
