/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_CRASH_CRASH_H
#define _PERSISTENT_CRASH_CRASH_H

#include <linux/types.h>

struct persistent_refusal;

bool persistent_crash_expects_vmcore(void);
u64 persistent_crash_room(void);
int persistent_crash_get_slot(u64 needed, const char *word, struct persistent_refusal *why);
void persistent_crash_put_slot(void);
int persistent_crash_init(void);
void persistent_crash_exit(void);

#endif /* _PERSISTENT_CRASH_CRASH_H */
