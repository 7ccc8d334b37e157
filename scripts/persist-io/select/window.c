// SPDX-License-Identifier: GPL-2.0
/* Places --last, --since and --until on the clock of an event's records. */
#include <stdint.h>
#include <stdlib.h>

#include "base/clock.h"
#include "select/window.h"

/* No two readings of the clocks agree exactly, and a time that show printed must find its record. */
#define WALL_SLACK 1000

static u64 newest_time(const struct recording *recording)
{
	u64 newest = 0;

	for (u32 i = 0; i < recording->info.nr_rings; i++) {
		struct persistent_ring_info ring;

		if (recording_ring(recording, i, PERSISTENT_RING_STATS, &ring) &&
		    ring.last_time > newest)
			newest = ring.last_time;
	}
	return newest;
}

void window_prepare(struct selection *selection, const struct recording *recordings, size_t count)
{
	if (!selection->last || selection->until.base)
		return;
	for (size_t i = 0; i < count; i++)
		if (recordings[i].ops->is_enabled(&recordings[i]))
			return;
	selection->ends_at_newest = true;
	for (size_t i = 0; i < count; i++) {
		u64 newest = newest_time(&recordings[i]);

		if (newest && recording_boot_time(&recordings[i], newest) > selection->newest)
			selection->newest = recording_boot_time(&recordings[i], newest);
	}
}

static s64 place(const struct moment *moment, const struct persistent_info *info, s64 slack)
{
	if (moment->base == MOMENT_WALL)
		return moment->time - (s64)(info->now_real - info->now) + slack;
	if (moment->base == MOMENT_AGO)
		return (s64)info->now - moment->time;
	return moment->time;
}

void window_init(struct window *window, const struct selection *selection,
		 const struct recording *recording)
{
	const struct persistent_info *info = &recording->info;

	*window = (struct window){
		.until = INT64_MAX,
		.has_start = selection->last || selection->since.base,
	};
	timebase_init(&window->time, recording);
	window->slept = timebase_slept(&window->time);

	if (selection->until.base) {
		window->until = place(&selection->until, info, WALL_SLACK);
		window->end_is_wall = selection->until.base != MOMENT_RECORDS;
	}
	if (selection->since.base) {
		window->since = place(&selection->since, info, -WALL_SLACK);
		window->start_is_wall = selection->since.base != MOMENT_RECORDS;
		if (window->since > window->until) {
			note(selection->is_of_diff ? "--diff-since is later than --diff-until" :
						     "--since is later than --until");
			exit(EXIT_USAGE);
		}
	} else if (selection->last && selection->until.base) {
		window->since = window->until - selection->last;
		window->start_is_wall = window->end_is_wall;
	} else if (selection->ends_at_newest) {
		window->since = (s64)(selection->newest - recording_boot_time(recording, 0)) -
				selection->last;
	} else if (selection->last) {
		window->since = (s64)info->now - selection->last;
		window->start_is_wall = true;
	}
}

/* A record from before a suspend is older than its clock makes it seem, and never newer. */
bool window_meets(const struct window *window, u64 from, u64 to)
{
	s64 earliest = from;

	if (window->end_is_wall && from < window->time.sure_from)
		earliest -= window->slept;
	return (to > INT64_MAX || (s64)to >= window->since) && earliest <= window->until;
}

void window_count_in(struct window *window, u64 time)
{
	if (time && (!window->oldest || time < window->oldest))
		window->oldest = time;
	if (time > window->newest)
		window->newest = time;
}

bool window_takes(struct window *window, u64 time)
{
	window_count_in(window, time);
	if (!window_meets(window, time, time))
		return false;
	if (time < window->time.sure_from)
		window->was_unsure |= (window->end_is_wall && (s64)time > window->until) ||
				      (window->start_is_wall &&
				       (s64)(time - window->slept) < window->since);
	return true;
}

static void add_both_times(struct buf *out, struct window *window, u64 time)
{
	u64 real;

	add_seconds(out, time, 0);
	buf_str(out, timebase_real(&window->time, time, &real) ? " (" : " (<=");
	add_wall_time(out, real, false);
	buf_char(out, ')');
}

void window_note_doubt(const struct window *window)
{
	if (window->was_unsure)
		note("the clock of '%s' stood still during a suspend, so some of these records may lie outside the window",
		     recording_name(window->time.recording));
}

/* The files that were not read may be from other boots, so only the time of day means anything. */
static void note_among_files(struct window *window, bool any_selected)
{
	const struct recording *recording = window->time.recording;
	const u64 shift = recording->info.now_real - recording->info.now;
	u64 oldest = recording->unread_from, newest = recording->unread_to;
	struct buf text = {};

	if (window->oldest && window->oldest + shift < oldest)
		oldest = window->oldest + shift;
	if (window->oldest && window->newest + shift > newest)
		newest = window->newest + shift;
	add_wall_time(&text, oldest, false);
	if (!any_selected) {
		buf_str(&text, " to ");
		add_wall_time(&text, newest, false);
		note("no record is selected; those of the files run from %s", buf_string(&text));
	} else if (window->has_start && (s64)(window->since + shift) + 2 * WALL_SLACK < (s64)oldest) {
		note("the window starts before the oldest record of the files, which is from %s",
		     buf_string(&text));
	}
	buf_free(&text);
}

void window_note(struct window *window, bool any_selected)
{
	const char *name = recording_name(window->time.recording);
	struct buf text = {};

	if (window->time.recording->unread_from) {
		note_among_files(window, any_selected);
	} else if (!any_selected && window->oldest) {
		add_both_times(&text, window, window->oldest);
		buf_str(&text, " to ");
		add_both_times(&text, window, window->newest);
		note("no record is selected; those of '%s' run from %s", name, buf_string(&text));
	} else if (!any_selected) {
		note("no record is selected");
	} else if (window->has_start && window->since + 2 * WALL_SLACK < (s64)window->oldest) {
		add_both_times(&text, window, window->oldest);
		note("the window starts before the oldest record of '%s', which is from %s", name,
		     buf_string(&text));
	}
	buf_free(&text);
}
