/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_CRASH_MESSAGES_H
#define _PERSISTENT_CRASH_MESSAGES_H

#include <linux/sizes.h>
#include <linux/types.h>

#define PERSISTENT_MESSAGES_SIZE	SZ_128K

int persistent_messages_start(bool survives);
void persistent_messages_stop(void);

#endif /* _PERSISTENT_CRASH_MESSAGES_H */
