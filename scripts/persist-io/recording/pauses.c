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

struct pauses *pauses_open(const struct recording *recording)
{
	struct pauses *each = xcalloc(recording_nr_events(recording), sizeof(*each));

	for (u32 i = 0; i < recording_nr_events(recording); i++)
		pauses_load(&each[i], recording_event(recording, i));
	return each;
}

void pauses_skip(struct pauses *pauses, u64 time)
{
	while (pauses->next < pauses->count && pause_middle(&pauses->each[pauses->next]) <= time)
		pauses->passed = pauses->each[pauses->next++].to;
}

struct pause_list pauses_pass(struct pauses *pauses, u64 time)
{
	const u32 first = pauses->next;
	const bool is_between = pauses->has_sample;

	pauses_skip(pauses, time);
	pauses->has_sample = true;
	return (struct pause_list){ pauses->each + first, is_between ? pauses->next - first : 0 };
}

const char *pause_cause(u32 flags)
{
	if (!(flags & PERSISTENT_PAUSE_FROZEN))
		return "stopped";
	return flags & PERSISTENT_PAUSE_STOPPED ? "stopped and frozen" : "frozen";
}

static void add_end(struct buf *out, u64 time, u64 wall_shift)
{
	if (wall_shift)
		add_wall_time(out, time + wall_shift, true);
	else
		add_seconds(out, time, 0);
}

void pause_describe(struct buf *out, const struct persistent_pause *pause, u64 wall_shift)
{
	buf_str(out, pause_cause(pause->flags));
	buf_str(out, pause->flags & PERSISTENT_PAUSE_SEVERAL ? " several times in " : " for ");
	add_seconds(out, pause->to - pause->from, 0);
	buf_str(out, " s, from ");
	add_end(out, pause->from, wall_shift);
	buf_str(out, " to ");
	add_end(out, pause->to, wall_shift);
}
