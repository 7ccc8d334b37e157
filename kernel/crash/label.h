/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_CRASH_LABEL_H
#define _PERSISTENT_CRASH_LABEL_H

#include <linux/types.h>

int persistent_label_take_slot(void);
void persistent_label_leave_slot(void);
void persistent_label_set_events(unsigned int nr);
void persistent_label_end_names(void);
int persistent_label_init(void);
void persistent_label_exit(void);

#endif /* _PERSISTENT_CRASH_LABEL_H */
