// SPDX-License-Identifier: GPL-2.0
/*
 * The module's own workqueue.
 */
#include "lib/work.h"

struct workqueue_struct *persistent_wq __ro_after_init;

int __init persistent_work_init(void)
{
	/* Not freezable: a CPU should record again before user space thaws. */
	persistent_wq = alloc_workqueue("persistent", WQ_UNBOUND | WQ_HIGHPRI, 0);
	return persistent_wq ? 0 : -ENOMEM;
}

void persistent_work_exit(void)
{
	destroy_workqueue(persistent_wq);
}
