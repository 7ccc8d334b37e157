// SPDX-License-Identifier: GPL-2.0
/*
 * The module's own workqueues.
 */
#include "lib/work.h"

struct workqueue_struct *persistent_wq __ro_after_init;
struct workqueue_struct *persistent_snapshot_wq __ro_after_init;

int __init persistent_work_init(void)
{
	/* Not freezable: a CPU should record again before user space thaws. */
	persistent_wq = alloc_workqueue("persistent", WQ_UNBOUND | WQ_HIGHPRI, 0);
	if (!persistent_wq)
		return -ENOMEM;
	/* Its works wait for the other's, and so must not be able to fill that. */
	persistent_snapshot_wq = alloc_workqueue("persistent_snapshot", WQ_UNBOUND | WQ_HIGHPRI, 0);
	if (persistent_snapshot_wq)
		return 0;
	destroy_workqueue(persistent_wq);
	return -ENOMEM;
}

void persistent_work_exit(void)
{
	destroy_workqueue(persistent_snapshot_wq);
	destroy_workqueue(persistent_wq);
}
