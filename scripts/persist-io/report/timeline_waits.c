// SPDX-License-Identifier: GPL-2.0
/*
 * Intervals as slices of the timeline. Viewers drop a slice that overlaps another on its track
 * without lying inside it. So a thread has one track for its states and one for its calls, and
 * a disk has as many as it had requests at once.
 */
#include <stdlib.h>

#include "base/counts.h"
#include "decode/names.h"
#include "report/timeline_waits.h"
#include "report/trace_events.h"
#include "report/waits.h"

/* Viewers print it beside a track's name, where it must not look like a real thread's. */
#define FIRST_TID 1000000000

/* Each poses as a process. */
enum section { SECTION_THREADS, SECTION_DISKS, SECTION_TIMED, NR_SECTIONS };

static const char *const section_names[NR_SECTIONS] = { "Threads", "Block I/O", "Timed waits" };

enum row { ROW_STATES, ROW_CALLS, NR_ROWS };

/* Its tracks' ids are neighbours, so that viewers keep them together. */
struct thread {
	int tid;
	char comm[COMM_SIZE];
	bool has_row[NR_ROWS];
};

struct lane {
	u32 tid;
	u64 busy_until;
};

/* Tracks of one name, for slices that may overlap. */
struct pool {
	struct lane *lanes;
	u32 nr_lanes;
};

struct wait_tracks {
	struct report *report;
	struct waits *waits;
	struct json *json;
	u32 first_pid;
	bool has_section[NR_SECTIONS];
	u32 nr_tids;
	u64 nr_arrows;
	struct buf text;

	/* In each, a count's index is the place in the array. */
	struct counts thread_ids;	/* by tid; the value is the id of the first track */
	struct thread *threads;
	u32 nr_threads;
	struct counts pool_ids;		/* by section and name */
	struct pool *pools;
	u32 nr_pools;
};

static struct trace_track track_in(struct wait_tracks *tracks, enum section section, u32 tid)
{
	const u32 pid = tracks->first_pid + section;

	if (!tracks->has_section[section])
		trace_name(tracks->json, (struct trace_track){ pid, 0 }, section_names[section]);
	tracks->has_section[section] = true;
	return (struct trace_track){ pid, tid };
}

static u32 new_tids(struct wait_tracks *tracks, u32 count)
{
	tracks->nr_tids += count;
	return FIRST_TID + tracks->nr_tids - count;
}

static struct trace_track thread_track(struct wait_tracks *tracks, int tid, const char *comm,
				       enum row row)
{
	struct count *id = counts_get(&tracks->thread_ids, 0, tid, "");
	struct thread *thread;

	if (!id->value)
		id->value = new_tids(tracks, NR_ROWS);
	if (id->index >= tracks->nr_threads)
		tracks->threads = xextend(tracks->threads, &tracks->nr_threads, 2 * id->index + 1,
					  sizeof(*thread));
	thread = &tracks->threads[id->index];
	thread->tid = tid;
	thread->has_row[row] = true;
	if (*comm)
		memcpy(thread->comm, comm, COMM_SIZE);
	return track_in(tracks, SECTION_THREADS, id->value + row);
}

/* At the end, so that a thread that has run exec() goes by its program. */
static void name_thread(struct wait_tracks *tracks, const struct count *id)
{
	const struct thread *thread = &tracks->threads[id->index];

	for (enum row row = 0; row < NR_ROWS; row++) {
		const struct trace_track track = track_in(tracks, SECTION_THREADS, id->value + row);

		if (!thread->has_row[row])
			continue;
		tracks->text.length = 0;
		buf_printf(&tracks->text, "%.*s [%d]%s", COMM_SIZE, thread->comm, thread->tid,
			   row == ROW_CALLS ? " calls" : "");
		trace_name(tracks->json, track, buf_string(&tracks->text));
		trace_sort(tracks->json, track, NR_ROWS * (u32)thread->tid + row);
		report_flush_if_full(tracks->report);
	}
}

/* The first track of that name that is free from @from on; it is then taken until @to. */
static struct trace_track free_track(struct wait_tracks *tracks, enum section section,
				     const char *name, u64 from, u64 to)
{
	const u32 index = counts_get(&tracks->pool_ids, section, 0, name)->index;
	struct pool *pool;
	u32 i = 0;

	tracks->pools = xextend(tracks->pools, &tracks->nr_pools, index + 1, sizeof(*pool));
	pool = &tracks->pools[index];
	while (i < pool->nr_lanes && pool->lanes[i].busy_until > from)
		i++;
	if (i == pool->nr_lanes) {
		pool->lanes = xextend(pool->lanes, &pool->nr_lanes, i + 1, sizeof(*pool->lanes));
		pool->lanes[i].tid = new_tids(tracks, 1);
		trace_name(tracks->json, track_in(tracks, section, pool->lanes[i].tid), name);
	}
	pool->lanes[i].busy_until = to;
	return track_in(tracks, section, pool->lanes[i].tid);
}

static struct trace_track track_for(struct wait_tracks *tracks, const struct interval *interval)
{
	struct buf *name = &tracks->text;
	enum section section;

	name->length = 0;
	if (interval->kind == INTERVAL_IO) {
		section = SECTION_DISKS;
		buf_printf(name, "Disk %u:%u", dev_major(interval->io.dev),
			   dev_minor(interval->io.dev));
	} else if (interval->is_lone) {
		section = SECTION_TIMED;
		buf_printf(name, "%s [%d]", interval->comm, interval->tid);
	} else {
		return thread_track(tracks, interval->tid, interval->comm,
				    interval->kind == INTERVAL_SYSCALL ? ROW_CALLS : ROW_STATES);
	}
	return free_track(tracks, section, buf_string(name), interval->from, interval->to);
}

static void begin_slice(struct wait_tracks *tracks, struct trace_track track, const char *category,
			const char *name, const struct interval *interval)
{
	struct json *json = tracks->json;

	trace_begin_slice(json, track, category, name, interval->from, interval->to);
	json_known(json, "tid", interval->tid, interval->tid >= 0);
	json_string(json, "comm", *interval->comm ? interval->comm : NULL);
}

static void end_with_stack(struct wait_tracks *tracks, const struct interval *interval)
{
	if (interval->stack)
		trace_add_stack(tracks->json, tracks->report->symbols, interval->stack,
				&tracks->text);
	trace_end(tracks->json);
}

static void add_signed(struct json *json, const char *key, s64 value)
{
	json_begin_value(json, key);
	buf_signed(json->out, value);
}

static void add_errno(struct wait_tracks *tracks, s64 result)
{
	const char *name = result < 0 ? errno_name(tracks->report->recording->machine, result) : NULL;

	if (name)
		json_string(tracks->json, "errno", name);
}

static void add_call(struct wait_tracks *tracks, struct trace_track track,
		     const struct interval *interval)
{
	struct buf *number = &tracks->text;

	number->length = 0;
	if (!interval->call.name)
		buf_printf(number, "syscall %lld", interval->call.id);
	begin_slice(tracks, track, "syscall", interval->call.name ?: buf_string(number), interval);
	add_signed(tracks->json, "id", interval->call.id);
	add_signed(tracks->json, "ret", interval->call.ret);
	add_errno(tracks, interval->call.ret);
	end_with_stack(tracks, interval);
}

static void add_request(struct wait_tracks *tracks, struct trace_track track,
			const struct interval *interval)
{
	struct json *json = tracks->json;

	begin_slice(tracks, track, "io", rwbs_words(interval->io.rwbs), interval);
	json_number(json, "dev", interval->io.dev);
	/* A flush has none. */
	json_known(json, "sector", interval->io.sector, (s64)interval->io.sector >= 0);
	if (*interval->io.rwbs) {
		json_number(json, "sectors", interval->io.sectors);
		json_string(json, "rwbs", interval->io.rwbs);
		add_errno(tracks, interval->io.error);
	}
	end_with_stack(tracks, interval);
}

/* A wakeup from an interrupt is not the doing of the thread that it interrupted. */
static struct trace_track waker_track(struct wait_tracks *tracks, const struct waker *waker)
{
	struct buf *name = &tracks->text;

	if (waker->kind == WAKER_THREAD && waker->tid > 0)
		return thread_track(tracks, waker->tid, waker->name, ROW_STATES);
	name->length = 0;
	buf_printf(name, "Interrupts on CPU %d", waker->cpu);
	return free_track(tracks, SECTION_THREADS, buf_string(name), 0, 0);
}

/* An arrow must start at a slice, and its waker's may never be known; so it gets an instant. */
static void add_wakeup(struct wait_tracks *tracks, struct trace_track woken,
		       const struct interval *interval)
{
	const struct waker *waker = &interval->waker;
	struct json *json = tracks->json;
	struct trace_track track;

	if (waker->kind == WAKER_UNKNOWN || waker->kind == WAKER_PREEMPTED)
		return;
	track = waker_track(tracks, waker);
	tracks->text.length = 0;
	buf_printf(&tracks->text, "Wakes %s", interval->comm);
	trace_begin_instant(json, track, "wakeup", buf_string(&tracks->text), waker->time);
	json_number(json, "woken_tid", interval->tid);
	json_string(json, "waker", *waker->name ? waker->name : NULL);
	json_known(json, "waker_tid", waker->tid, waker->tid > 0);
	trace_end(json);
	trace_arrow(json, "wakeup", ++tracks->nr_arrows, track, waker->time, woken, interval->from);
}

static void add_state(struct wait_tracks *tracks, struct trace_track track,
		      const struct interval *interval)
{
	static const char *const names[] = {
		[INTERVAL_RUNNING] = "Running",
		[INTERVAL_RUNNABLE] = "Runnable",
		[INTERVAL_SLEEPING] = "Sleeping",
		[INTERVAL_BLOCKED] = "Blocked",
	};
	const bool is_runnable = interval->kind == INTERVAL_RUNNABLE;
	struct json *json = tracks->json;

	begin_slice(tracks, track, "state", names[interval->kind], interval);
	if (is_runnable || interval->kind == INTERVAL_RUNNING)
		json_known(json, "cpu", interval->cpu, interval->cpu >= 0);
	if (is_runnable && interval->waker.kind == WAKER_PREEMPTED)
		json_bool(json, "preempted", true);
	if (interval->is_cut)
		json_bool(json, "unfinished", true);
	/* After a wakeup, the stack is that of the sleep just before. */
	if (is_runnable && interval->waker.kind != WAKER_PREEMPTED)
		trace_end(json);
	else
		end_with_stack(tracks, interval);
	if (is_runnable)
		add_wakeup(tracks, track, interval);
}

static void add_interval(void *context, const struct interval *interval)
{
	struct wait_tracks *tracks = context;
	struct trace_track track;

	if ((interval->kind != INTERVAL_IO && interval->tid <= 0) ||
	    !waits_selected(tracks->waits, interval))
		return;
	track = track_for(tracks, interval);
	if (interval->kind == INTERVAL_IO)
		add_request(tracks, track, interval);
	else if (interval->kind == INTERVAL_SYSCALL)
		add_call(tracks, track, interval);
	else
		add_state(tracks, track, interval);
	report_flush_if_full(tracks->report);
}

struct wait_tracks *wait_tracks_open(struct report *report, struct json *json, u32 first_pid)
{
	struct wait_tracks *tracks = xcalloc(1, sizeof(*tracks));
	const struct waits_client client = {
		.take = add_interval,
		.context = tracks,
	};

	tracks->report = report;
	tracks->json = json;
	tracks->first_pid = first_pid;
	tracks->waits = waits_open(report, &client);
	return tracks;
}

void wait_tracks_close(struct wait_tracks *tracks)
{
	const struct roles *roles = waits_roles(tracks->waits);

	if (roles->has[ROLE_SWITCH] && roles->flaws[TOPIC_SCHED])
		note("the threads' waits are left out, since not every task switch was recorded");
	waits_close(tracks->waits);
	for (size_t i = 0; i < tracks->thread_ids.length; i++)
		name_thread(tracks, tracks->thread_ids.all[i]);

	for (u32 i = 0; i < tracks->nr_pools; i++)
		free(tracks->pools[i].lanes);
	free(tracks->pools);
	free(tracks->threads);
	counts_free(&tracks->pool_ids);
	counts_free(&tracks->thread_ids);
	buf_free(&tracks->text);
	free(tracks);
}
