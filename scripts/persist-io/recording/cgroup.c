// SPDX-License-Identifier: GPL-2.0
/* Which cgroup a sample was taken in. */
#include "recording/cgroup.h"

const char *item_cgroup(const struct item *item)
{
	return item->cgroup;
}
