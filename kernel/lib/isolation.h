/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_LIB_ISOLATION_H
#define _PERSISTENT_LIB_ISOLATION_H

#include <linux/timer.h>

bool persistent_is_on_isolated_cpu(void);
void persistent_timer_start(struct timer_list *timer, unsigned long expires);
void persistent_wait_for_handlers(void);

#endif /* _PERSISTENT_LIB_ISOLATION_H */
