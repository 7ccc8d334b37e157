// SPDX-License-Identifier: GPL-2.0
/*
 * Making an event of descriptors from perf_event_open().
 */
#include "adopted/adopt.h"
#include "adopted/members.h"
#include "adopted/producer.h"
#include "core/registry.h"
#include "lib/error.h"
#include "lib/names.h"

/* For @hold, see persistent_event_add(). */
int persistent_adopt(const struct persistent_adopt *arg, struct persistent_hold *hold,
		     struct persistent_refusal *why)
{
	char name[PERSISTENT_NAME_SIZE + 1] = {};
	struct persistent_adopted *adopted;
	struct persistent_event *event;
	int err;

	memcpy(name, arg->name, sizeof(arg->name));
	err = persistent_check_name(name, why);
	if (err)
		return err;
	if (arg->flags & ~PERSISTENT_ADOPT_KEEP || arg->reserved)
		return persistent_refuse(why, -EINVAL, name, "unknown flags");
	if (!arg->nr_fds || arg->nr_fds > PERSISTENT_ADOPT_MAX)
		return persistent_refuse(why, arg->nr_fds ? -E2BIG : -EINVAL, name,
					 "an event takes from 1 to %d descriptors",
					 PERSISTENT_ADOPT_MAX);

	adopted = persistent_adopted_take(arg, name, why);
	if (IS_ERR(adopted))
		return PTR_ERR(adopted);
	event = persistent_event_alloc(name, PERSISTENT_ORIGIN_PROCESS,
				       &persistent_adopted_producer, adopted);
	if (event)
		return persistent_event_add(event, hold, why);
	persistent_adopted_put(adopted);
	return persistent_refuse_nomem(why, name);
}
