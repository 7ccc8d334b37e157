// SPDX-License-Identifier: GPL-2.0
/*
 * Follows events: a pass over their rings, a flush, perhaps a save, and a wait.
 *
 * Each of those steps may itself cause records. The module spaces our wakeups,
 * and the rest of this file's care is to add no loop of our own.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/signals.h"
#include "follow/cursor_file.h"
#include "follow/follower.h"
#include "select/tail.h"

/* The module's own pace. */
#define TICK (NSEC_PER_SEC / 25)
/* Longer than that, so that on a busy event it adds no wakeups. */
#define HOLD_TIME (TICK * 3 / 2)
/* A save waits for the disk. */
#define SAVE_INTERVAL NSEC_PER_SEC
/* Nothing wakes us when an event is created or released. */
#define REVIEW_INTERVAL NSEC_PER_SEC
/* Fewer bytes of records than this never make the module wake us early. */
#define FILLING_SIZE 8192
#define MAX_PIPE_DELAY_MS 128

/* One event being followed. */
struct track {
	struct recording *recording;
	struct stream *stream;
	const struct item *next;
	struct persistent_position *positions;	/* after the items given so far */
	struct place *place;	/* in the cursor, or NULL */
	struct pauses *pauses;	/* if they are marked */
	struct filter *filter;	/* or NULL */
	bool *is_past;		/* with it, by ring: the rest lies after the window */
	bool is_resuming;
	u64 save_start;		/* the last save, on the event's clock */
	u64 save_end;
};

struct follower {
	const struct following *job;
	struct track *tracks;
	size_t nr_tracks;
	struct pollfd *fds;	/* the output, then the events */
	pid_t pid;
	u64 own_bytes;		/* of this pass's samples */
	u64 other_bytes;
	bool wants_review;
	struct tail tail;	/* of the first pass */

	struct cursor cursor;
	bool has_moved;		/* since the last save */
	bool wants_save;
	u64 next_save;
};

/* A cursor never goes back, and one from before a clear has that to tell first. */
static void skip_ahead(struct track *track, bool is_new)
{
	for (u32 i = 0; i < track->recording->info.nr_rings; i++) {
		struct persistent_position *at = &track->positions[i], start;

		if (filter_locate(track->filter, track->recording, i, &start) &&
		    (is_new || (start.clears == at->clears && start.next > at->next &&
				start.dropped >= at->dropped)))
			*at = start;
	}
}

static void open_pauses(struct track *track)
{
	track->pauses = xcalloc(1, sizeof(*track->pauses));
	if (!track->place)
		return;
	track->pauses->passed = track->place->paused;
	for (u32 i = 0; i < track->recording->info.nr_rings; i++)
		track->pauses->has_sample |= track->positions[i].next > 0;
}

static void add_track(struct follower *follower, struct recording *recording,
		      struct filter *filter)
{
	size_t count = follower->nr_tracks;
	struct track *track;
	bool is_new = true;

	for (size_t i = 0; i < count; i++)
		if (follower->tracks[i].recording->info.id == recording->info.id)
			die("'%s' is named twice", recording->info.name);
	follower->tracks = xreallocarray(follower->tracks, count + 1, sizeof(*track));
	follower->fds = xreallocarray(follower->fds, count + 2, sizeof(*follower->fds));
	follower->fds[count + 1] = (struct pollfd){ .fd = recording->fd, .events = POLLIN };
	track = &follower->tracks[follower->nr_tracks++];
	*track = (struct track){ .recording = recording, .filter = filter };
	if (filter)
		track->is_past = xcalloc(recording->info.nr_rings, sizeof(*track->is_past));

	if (follower->job->cursor) {
		track->place = cursor_place(&follower->cursor, recording, &is_new);
		track->positions = track->place->rings;
	} else {
		track->positions = xcalloc(recording->info.nr_rings, sizeof(*track->positions));
	}
	if (follower->job->marks_pauses)
		open_pauses(track);
	if (filter)
		skip_ahead(track, is_new);
	track->stream = stream_open_at(recording, track->positions);
	if (!track->stream)
		cursor_damaged(&follower->cursor, "it is ahead of the event");
	if (is_new)
		stream_skip_cleared(track->stream, track->positions);
	track->is_resuming = !is_new;
}

void follower_add(struct follower *follower, struct recording *recording)
{
	add_track(follower, recording, NULL);

	/* Or the next run would not know of a clear, nor that a stale place was replaced. */
	follower->has_moved = follower->job->cursor;
	follower->wants_save = follower->job->cursor;
}

struct cursor *follower_cursor(struct follower *follower)
{
	return &follower->cursor;
}

void follower_cursor_has_changed(struct follower *follower)
{
	follower->has_moved = true;
	follower->wants_save = true;
}

static void close_track(const struct follower *follower, struct track *track)
{
	stream_note_throttling(track->stream);
	stream_close(track->stream);
	if (track->filter)
		filter_close(track->filter);
	free(track->is_past);
	free(track->pauses);
	if (!follower->job->cursor)
		free(track->positions);
}

void follower_remove(struct follower *follower, const struct recording *recording)
{
	for (size_t i = 0; i < follower->nr_tracks; i++) {
		if (follower->tracks[i].recording != recording)
			continue;
		close_track(follower, &follower->tracks[i]);
		follower->nr_tracks--;
		follower->tracks[i] = follower->tracks[follower->nr_tracks];
		follower->fds[i + 1] = follower->fds[follower->nr_tracks + 1];
		return;
	}
}

/* One for each event, or else NULLs. */
static struct filter **open_filters(const struct following *job)
{
	struct filter **filters = xcalloc(job->nr_events, sizeof(*filters));

	if (!job->selection)
		return filters;
	for (size_t i = 0; i < job->nr_events; i++)
		recording_load_sources(&job->events[i]);
	filter_prepare(job->selection, job->events, job->nr_events);
	for (size_t i = 0; i < job->nr_events; i++)
		filters[i] = filter_open(&job->events[i], job->selection);
	return filters;
}

static void open_follower(struct follower *follower, const struct following *job)
{
	/* First, so that a bad selection leaves no cursor behind. */
	struct filter **filters = open_filters(job);

	*follower = (struct follower){
		.job = job,
		.fds = xcalloc(1, sizeof(*follower->fds)),
		.pid = getpid(),
		.tail.wanted = job->selection ? job->selection->tail : 0,
	};
	if (job->cursor) {
		cursor_open(&follower->cursor, job->cursor);
		if (statefile_is(&follower->cursor.file, job->output))
			die("%s cannot be both the cursor and the output", job->cursor);
	}
	follower->fds[0].fd = job->output;
	for (size_t i = 0; i < job->nr_events; i++)
		add_track(follower, &job->events[i], filters[i]);
	free(filters);

	/* If it cannot be saved, fail now, and not after output that would be repeated. */
	if (job->cursor)
		cursor_save(&follower->cursor);
}

static void close_follower(struct follower *follower)
{
	for (size_t i = 0; i < follower->nr_tracks; i++)
		close_track(follower, &follower->tracks[i]);
	if (follower->job->cursor)
		cursor_close(&follower->cursor);
	tail_free(&follower->tail);
	free(follower->tracks);
	free(follower->fds);
}

static u64 track_time(const struct track *track)
{
	struct persistent_info info;

	recording_read_info(track->recording, &info);
	return info.now;
}

/* What is still in a pipe is lost if its reader goes. Nothing wakes us when it is empty. */
static void wait_until_taken(int output)
{
	struct pollfd end = { .fd = output };
	int unread, delay = 1;

	while (!ioctl(output, FIONREAD, &unread) && unread) {
		if (end.revents)
			die_of_closed_pipe();
		poll(&end, 1, delay);
		if (delay < MAX_PIPE_DELAY_MS)
			delay *= 2;
	}
}

/* Only straight after a flush, when the positions are those of what was written. */
static void save(struct follower *follower)
{
	const int output = follower->job->output;
	struct stat status = {};

	if (!fstat(output, &status) && S_ISFIFO(status.st_mode))
		wait_until_taken(output);
	for (size_t i = 0; i < follower->nr_tracks; i++)
		follower->tracks[i].save_start = track_time(&follower->tracks[i]);
	/* Some filesystems, such as NFS, tell of a full disk only now. */
	if (S_ISREG(status.st_mode) && fdatasync(output) && errno != EINVAL)
		die("cannot write the output: %m");
	cursor_save(&follower->cursor);
	for (size_t i = 0; i < follower->nr_tracks; i++)
		follower->tracks[i].save_end = track_time(&follower->tracks[i]);
	follower->has_moved = false;
	follower->wants_save = false;
	follower->next_save = clock_now(CLOCK_MONOTONIC) + SAVE_INTERVAL;
}

static void flush(struct follower *follower)
{
	/* With a cursor, to give up halfway would be to repeat records. */
	stop_set_impatient(!follower->job->cursor);
	follower->job->flush(follower->job->context);
	stop_set_impatient(false);
	if (follower->wants_save && clock_now(CLOCK_MONOTONIC) >= follower->next_save)
		save(follower);
}

static void move_cursor(struct follower *follower, struct track *track, const struct item *item)
{
	u64 time = item->sample.time;

	if (!stream_can_resume(track->stream, item->ring))
		return;
	if (track->is_resuming && item->gap.flags & PERSISTENT_FRAME_CLEARED) {
		note("'%s' was cleared after the cursor %s was saved; reading it from its oldest record",
		     track->recording->info.name, follower->job->cursor);
		track->is_resuming = false;
	}
	track->positions[item->ring] = item->after;
	follower->has_moved = true;

	/* What a save may have caused waits for the next one, and does not call for it. */
	if (!time || time < track->save_start || time > track->save_end)
		follower->wants_save = true;
}

static void weigh(struct follower *follower, const struct item *item)
{
	if (item->kind != ITEM_SAMPLE)
		return;
	if (item->sample.pid == follower->pid)
		follower->own_bytes += item->record->size;
	else
		follower->other_bytes += item->record->size;
}

/* The events may have different clocks. A gap before any record has no time. */
static u64 next_time(const struct track *track)
{
	return track->next->order ? recording_boot_time(track->recording, track->next->order) : 0;
}

static struct track *earliest(const struct follower *follower)
{
	struct track *first = NULL;

	for (size_t i = 0; i < follower->nr_tracks; i++) {
		struct track *track = &follower->tracks[i];

		if (track->next && (!first || next_time(track) < next_time(first)))
			first = track;
	}
	return first;
}

/* What lies after the window is left for the next run with this cursor. */
static bool is_past(struct track *track, const struct item *item)
{
	const u64 time = item->kind == ITEM_GAP ? item->gap_from : item->sample.time;

	if (filter_is_past(track->filter, time))
		track->is_past[item->ring] = true;
	return track->is_past[item->ring];
}

/* A pause that comes before the first sample to be given lies between none, in any run. */
static void pass_pauses(struct track *track, struct item *item, bool is_given)
{
	if (!track->pauses || item->kind != ITEM_SAMPLE)
		return;
	if (is_given)
		item->paused = pauses_pass(track->pauses, item->sample.time);
	else if (!track->pauses->has_sample)
		pauses_skip(track->pauses, item->sample.time);
	if (track->place)
		track->place->paused = track->pauses->passed;
}

/* These three return true if a flush is asked for. */
static bool give(const struct following *job, struct track *track, struct item *item)
{
	pass_pauses(track, item, true);
	return job->item(job->context, track->recording, item);
}

/* Stops early only to ask for that. */
static bool give_from_tail(struct follower *follower)
{
	struct item *item;

	while ((item = tail_take(&follower->tail))) {
		struct track *track = &follower->tracks[item->event - follower->job->events];

		if ((item->kind != ITEM_SAMPLE || !item->is_unselected) &&
		    give(follower->job, track, item))
			return true;
	}
	return false;
}

static bool pass_on(struct follower *follower, struct track *track)
{
	const struct following *job = follower->job;
	struct item copy;

	weigh(follower, track->next);
	if (track->filter && is_past(track, track->next))
		return false;
	if (job->cursor)
		move_cursor(follower, track, track->next);
	copy = *track->next;
	if (track->filter && !filter_takes(track->filter, &copy)) {
		pass_pauses(track, &copy, false);
		return false;
	}
	if (!follower->tail.wanted || follower->tail.is_complete)
		return give(job, track, &copy);
	tail_add(&follower->tail, &copy);
	return give_from_tail(follower);
}

/* Returns false if a signal is to cut the pass short. */
static bool flush_and_go_on(struct follower *follower)
{
	flush(follower);
	return !stop_is_asked() || follower->job->finishes_pass;
}

/* Returns false if a signal cut the pass short. */
static bool run_pass(struct follower *follower)
{
	const struct following *job = follower->job;
	struct track *track;

	follower->wants_review = job->review && job->review(job->context, follower);
	follower->own_bytes = 0;
	follower->other_bytes = 0;
	for (size_t i = 0; i < follower->nr_tracks; i++) {
		track = &follower->tracks[i];
		stream_begin(track->stream);
		track->next = stream_next(track->stream);
		if (track->next && track->pauses)
			pauses_load(track->pauses, track->recording);
	}
	while ((track = earliest(follower))) {
		if (pass_on(follower, track) && !flush_and_go_on(follower))
			return false;
		track->next = stream_next(track->stream);
	}
	follower->tail.is_complete = true;
	while (give_from_tail(follower))
		if (!flush_and_go_on(follower))
			return false;
	flush(follower);
	for (size_t i = 0; i < follower->nr_tracks; i++)
		follower->tracks[i].is_resuming = false;
	return true;
}

static u64 longest_wait(const struct follower *follower)
{
	u64 now;

	if (follower->wants_review)
		return 0;
	for (size_t i = 0; i < follower->nr_tracks; i++)
		if (stream_holds_back(follower->tracks[i].stream))
			return HOLD_TIME;
	if (!follower->wants_save)
		return follower->job->review ? REVIEW_INTERVAL : FOREVER;
	now = clock_now(CLOCK_MONOTONIC);
	return follower->next_save > now ? follower->next_save - now : 0;
}

/* From the start of the last pass until the selection's window is past for every event. */
static u64 time_left(const struct follower *follower)
{
	u64 longest = 0;

	if (!follower->job->selection || !follower->job->selection->until.base)
		return FOREVER;
	for (size_t i = 0; i < follower->nr_tracks; i++) {
		const struct track *track = &follower->tracks[i];
		u64 left = filter_time_left(track->filter, track->recording->info.now);

		if (left > longest)
			longest = left;
	}
	return longest;
}

static void wait_for_news(struct follower *follower)
{
	const u64 left = time_left(follower);
	u64 wait;

	/* With many rings or large samples, one pass's own records may fill a ring. */
	if (follower->own_bytes >= FILLING_SIZE && follower->own_bytes > follower->other_bytes)
		stop_poll(NULL, 0, TICK);

	wait = longest_wait(follower);
	stop_poll(follower->fds, follower->nr_tracks + 1, wait < left ? wait : left);
	if (follower->fds[0].revents & POLLNVAL)
		die("cannot write the output: it is not open");
	if (follower->fds[0].revents && !stop_is_asked())
		die_of_closed_pipe();
}

void follower_run(const struct following *following)
{
	struct follower follower;
	bool is_last = following->once;

	stop_catch_signals();
	open_follower(&follower, following);
	if (following->start)
		following->start(following->context);

	/* After a signal comes one more pass, for what has not woken us yet. */
	while (run_pass(&follower) && !is_last && time_left(&follower)) {
		wait_for_news(&follower);
		is_last = stop_is_asked();
	}
	if (follower.has_moved)
		save(&follower);
	close_follower(&follower);
}

static bool output_ends_in_mid_line(void)
{
	struct stat status;
	char last;
	bool result;
	int fd;

	if (fstat(STDOUT_FILENO, &status) || !S_ISREG(status.st_mode) || !status.st_size)
		return false;
	fd = open("/proc/self/fd/1", O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	result = pread(fd, &last, 1, status.st_size - 1) == 1 && last != '\n';
	close(fd);
	return result;
}

void follower_mend_output(struct buf *out)
{
	if (output_ends_in_mid_line())
		buf_char(out, '\n');
}
