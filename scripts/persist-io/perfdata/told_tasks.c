// SPDX-License-Identifier: GPL-2.0
/* Gives perf each thread's name, and each process's maps, just when it needs them. */
#include <stdio.h>

#include "perfdata/told_tasks.h"
#include "recording/sideband.h"

/* As perf has it, for a thread whose process is not known. */
#define NO_PID (-1)

/* A thread that is woken may never run. */
#define MAX_HELD_ROUND (2 * 1024 * 1024)

struct task {
	int tid;
	int pid;		/* 0 until the thread has been introduced */
	char comm[COMM_SIZE];

	/* Where in the dump's buffer its blank is, or else the last fork that replaced it. */
	u64 round;
	size_t place;
};

void tasks_init(struct tasks *tasks, const struct recording *recording,
		const struct sched_records *sched, const struct perfdata *data)
{
	*tasks = (struct tasks){ .sched = sched, .data = data };
	comms_init(&tasks->comms, recording);
	told_maps_init(&tasks->maps, recording);
}

/* Valid until the next call. */
static struct task *get_task(struct tasks *tasks, int tid)
{
	return tidmap_get(&tasks->told, tid, sizeof(struct task));
}

static void set_place(struct tasks *tasks, struct task *task, const struct buf *out)
{
	task->round = tasks->data->round;
	task->place = out->length;
}

/* perf keeps a tid in its first process for good, unless a fork replaces the thread. */
static void add_fork(struct tasks *tasks, struct buf *out, const struct sample *sample)
{
	size_t start = record_begin(out, PERF_RECORD_FORK, PERF_RECORD_MISC_FORK_EXEC);
	int parent = sample->tid == sample->pid ? 0 : sample->pid;

	buf_u32(out, sample->pid);
	buf_u32(out, parent);
	buf_u32(out, sample->tid);
	buf_u32(out, parent);
	buf_u64(out, sample->time);
	sample_add_id(out, sample);
	record_end(out, start);
	if (!parent)
		told_maps_forget(&tasks->maps, sample->pid);
}

static void add_comm(struct buf *out, const struct sample *sample, const char *comm)
{
	size_t start = record_begin(out, PERF_RECORD_COMM, 0);

	buf_u32(out, sample->pid);
	buf_u32(out, sample->tid);
	record_string(out, comm);
	sample_add_id(out, sample);
	record_end(out, start);
}

/*
 * 'perf sched timehist' puts a thread that it first meets in a wakeup's fields in process 0,
 * for good. So the thread is introduced before that, with a blank for its pid, which only
 * a sample of its own will tell.
 */
static void introduce_subject(struct tasks *tasks, struct buf *out, const struct sample *sample)
{
	const struct sched_kind *kind = sched_kind_of(tasks->sched, sample);
	const int tid = kind ? sched_number(kind->subject, sample) : 0;
	struct task *task = tid > 0 ? get_task(tasks, tid) : NULL;
	struct sample place;

	if (!task || task->pid || !sched_subject_comm(kind, sample, task->comm))
		return;
	if (tasks->round != tasks->data->round)
		tasks->nr_blanks = 0;
	tasks->round = tasks->data->round;
	tasks->nr_blanks++;
	set_place(tasks, task, out);
	task->pid = NO_PID;

	place = *sample;
	place.pid = NO_PID;
	place.tid = tid;
	add_comm(out, &place, task->comm);
}

/* If it is too late for that, a fork will replace the thread. */
static void fill_blank(struct tasks *tasks, struct buf *out, const struct sample *sample)
{
	const struct task leader = *get_task(tasks, sample->pid);
	struct task *task = get_task(tasks, sample->tid);

	if (task->round != tasks->data->round)
		return;
	tasks->nr_blanks--;
	/* The thread would share the maps of an earlier process with that id. */
	if (leader.round == task->round && leader.place > task->place)
		return;
	memcpy(out->data + task->place + sizeof(struct perf_event_header), &sample->pid,
	       sizeof(sample->pid));
	task->pid = sample->pid;
	task->place = 0;
}

bool tasks_hold_round(const struct tasks *tasks)
{
	return tasks->nr_blanks && tasks->round == tasks->data->round &&
	       tasks->data->out.length < MAX_HELD_ROUND;
}

static void introduce_thread(struct tasks *tasks, struct buf *out, const struct sample *sample,
			     const char *comm)
{
	struct task *task = get_task(tasks, sample->tid);
	char unknown[COMM_SIZE] = {};
	bool is_new;

	if (task->pid == NO_PID) {
		fill_blank(tasks, out, sample);
		task = get_task(tasks, sample->tid);
	}
	is_new = task->pid != sample->pid;

	/* perf's own word for no name, in place of one that may be out of date. */
	if (!comm) {
		snprintf(unknown, sizeof(unknown), ":%d", sample->tid);
		comm = unknown;
	}
	if (is_new && task->pid) {
		set_place(tasks, task, out);
		add_fork(tasks, out, sample);
	}
	task->pid = sample->pid;
	if (is_new || memcmp(task->comm, comm, COMM_SIZE)) {
		memcpy(task->comm, comm, COMM_SIZE);
		add_comm(out, sample, task->comm);
	}
}

static void introduce(struct tasks *tasks, struct buf *out, const struct item *item)
{
	const struct sample *sample = &item->sample;
	const struct task *leader;
	const char *comm;

	/* The idle tasks all have tid 0, which perf calls "swapper" by itself. */
	if (sample->pid <= 0 || sample->tid <= 0)
		return;
	comm = comms_find(&tasks->comms, item);

	/* perf would give the thread the maps of the process that its leader's id was last in. */
	leader = get_task(tasks, sample->pid);
	if (sample->tid != sample->pid && leader->pid && leader->pid != sample->pid) {
		const struct task was = *leader;
		struct sample place = *sample;

		place.tid = place.pid;
		introduce_thread(tasks, out, &place, was.pid == NO_PID ? was.comm : comm);
	}
	introduce_thread(tasks, out, sample, comm);
}

/* perf will read this record too, and act on it. */
static void note_sideband(struct tasks *tasks, struct buf *out, const struct item *item)
{
	const struct fork_record *fork = sideband_fork(item->record);
	char comm[COMM_SIZE];
	int named = sideband_comm(item->record, comm);

	if (named > 0)
		memcpy(get_task(tasks, named)->comm, comm, COMM_SIZE);
	if (fork) {
		/* The child gets its parent's name, and perf must know whose thread that is. */
		struct item parent = *item;
		struct task *child;

		parent.sample.pid = fork->ppid;
		parent.sample.tid = fork->ptid;
		introduce(tasks, out, &parent);
		child = get_task(tasks, fork->tid);
		*child = (struct task){ .tid = fork->tid, .pid = fork->pid > 0 ? fork->pid : 0 };
		set_place(tasks, child, out);
	}
}

void tasks_introduce(struct tasks *tasks, struct buf *out, const struct item *item)
{
	if (item->kind == ITEM_SAMPLE) {
		introduce(tasks, out, item);
		introduce_subject(tasks, out, &item->sample);
	} else {
		comms_learn(&tasks->comms, item);
	}
	if (item->kind == ITEM_SIDEBAND)
		note_sideband(tasks, out, item);
	told_maps_update(&tasks->maps, out, item);
}

void tasks_free(struct tasks *tasks)
{
	comms_free(&tasks->comms);
	tidmap_free(&tasks->told);
	told_maps_free(&tasks->maps);
}
