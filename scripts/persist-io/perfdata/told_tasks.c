// SPDX-License-Identifier: GPL-2.0
/* Gives perf each thread's name, and each process's maps, just when it needs them. */
#include <stdio.h>

#include "perfdata/told_tasks.h"
#include "perfdata/write.h"
#include "recording/sideband.h"

struct task {
	int tid;
	int pid;		/* 0 until the thread has been introduced */
	char comm[COMM_SIZE];
};

void tasks_init(struct tasks *tasks, const struct recording *recording)
{
	*tasks = (struct tasks){};
	comms_init(&tasks->comms, recording);
	told_maps_init(&tasks->maps, recording);
}

/* Valid until the next call. */
static struct task *get_task(struct tasks *tasks, int tid)
{
	return tidmap_get(&tasks->told, tid, sizeof(struct task));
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

static void introduce_thread(struct tasks *tasks, struct buf *out, const struct sample *sample,
			     const char *comm)
{
	struct task *task = get_task(tasks, sample->tid);
	bool is_new = task->pid != sample->pid;
	char unknown[COMM_SIZE] = {};

	/* perf's own word for no name, in place of one that may be out of date. */
	if (!comm) {
		snprintf(unknown, sizeof(unknown), ":%d", sample->tid);
		comm = unknown;
	}
	if (is_new && task->pid)
		add_fork(tasks, out, sample);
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
		struct sample place = *sample;

		place.tid = place.pid;
		introduce_thread(tasks, out, &place, comm);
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

		parent.sample.pid = fork->ppid;
		parent.sample.tid = fork->ptid;
		introduce(tasks, out, &parent);
		*get_task(tasks, fork->tid) = (struct task){ .tid = fork->tid, .pid = fork->pid };
	}
}

void tasks_introduce(struct tasks *tasks, struct buf *out, const struct item *item)
{
	if (item->kind == ITEM_SAMPLE)
		introduce(tasks, out, item);
	else
		comms_learn(&tasks->comms, item);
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
