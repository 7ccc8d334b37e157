/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_DEFINED_MARK_H
#define _PERSISTENT_DEFINED_MARK_H

#include <linux/types.h>

struct persistent_event;
struct persistent_refusal;

int persistent_mark_write(struct persistent_event *event, const char *text, size_t length,
			  struct persistent_refusal *why);

#endif /* _PERSISTENT_DEFINED_MARK_H */
