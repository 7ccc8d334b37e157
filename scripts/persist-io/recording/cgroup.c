// SPDX-License-Identifier: GPL-2.0
/* Which cgroup a sample was taken in. */
#include "recording/cgroup.h"

const char *item_cgroup(const struct item *item)
{
	const struct recording *event = item->event;

	if (item->cgroup || item->kind != ITEM_SAMPLE || !item->sample.cgroup || !event->ops->cgroup)
		return item->cgroup;
	return event->ops->cgroup(event, item->sample.cgroup);
}
