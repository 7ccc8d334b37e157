/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_LIB_WORK_H
#define _PERSISTENT_LIB_WORK_H

#include <linux/workqueue.h>

/* For the works that a recording waits on. */
extern struct workqueue_struct *persistent_wq;
extern struct workqueue_struct *persistent_snapshot_wq;

int persistent_work_init(void);
void persistent_work_exit(void);

#endif /* _PERSISTENT_LIB_WORK_H */
