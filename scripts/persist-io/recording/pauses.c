// SPDX-License-Identifier: GPL-2.0
/* The times for which an event was stopped or frozen, and their places among its samples. */
#include "base/clock.h"
#include "recording/pauses.h"

void pauses_load(struct pauses *pauses, const struct recording *event)
{
	pauses->count = event->ops->pauses(event, pauses->each);
	if (pauses->count && pauses->each[pauses->count - 1].to == PERSISTENT_UNKNOWN)
		pauses->count--;
	pauses->next = 0;
	for (u32 i = 0; i < pauses->count; i++) {
		pauses->each[i].from += event->time_shift;
		pauses->each[i].to += event->time_shift;
		if (pauses->each[i].to <= pauses->passed)
			pauses->next = i + 1;
	}
}

struct pause_list pauses_pass(struct pauses *pauses, u64 time)
{
	struct pause_list list = { .each = pauses->each + pauses->next };

	while (pauses->next < pauses->count && pause_middle(&pauses->each[pauses->next]) <= time) {
		pauses->passed = pauses->each[pauses->next++].to;
		list.count += pauses->has_sample;
	}
	pauses->has_sample = true;
	return list;
}

const char *pause_cause(u32 flags)
{
	if (!(flags & PERSISTENT_PAUSE_FROZEN))
		return "stopped";
	return flags & PERSISTENT_PAUSE_STOPPED ? "stopped and frozen" : "frozen";
}

void pause_describe(struct buf *out, const struct persistent_pause *pause)
{
	buf_str(out, pause_cause(pause->flags));
	buf_str(out, pause->flags & PERSISTENT_PAUSE_SEVERAL ? " several times in " : " for ");
	add_seconds(out, pause->to - pause->from, 0);
	buf_str(out, " s, from ");
	add_seconds(out, pause->from, 0);
	buf_str(out, " to ");
	add_seconds(out, pause->to, 0);
}
