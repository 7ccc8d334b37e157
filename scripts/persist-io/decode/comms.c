// SPDX-License-Identifier: GPL-2.0
/* Names threads from perf's COMM and FORK records, or failing those by asking the machine. */
#include <stdio.h>

#include "decode/comms.h"
#include "recording/sideband.h"

/* How long a follower trusts the machine's answer. Each look may itself make records. */
#define LOOK_AGAIN_AFTER NSEC_PER_SEC

struct thread {
	int tid;
	bool is_alive;		/* or was, at some look */
	u64 next_look;		/* on the records' clock; 0 before the first */
	struct live_task live;
	u64 era;		/* in which the records gave @comm; 0 if they have not */
	char comm[COMM_SIZE];
};

void comms_init(struct comms *comms, const struct recording *recording)
{
	*comms = (struct comms){ .era = 1 };
	timebase_init(&comms->time, recording);
}

void comms_free(struct comms *comms)
{
	tidmap_free(&comms->threads);
}

static struct thread *get_thread(struct comms *comms, int tid)
{
	return tidmap_get(&comms->threads, tid, sizeof(struct thread));
}

static const char *name_at(struct comms *comms, int tid, u64 time)
{
	struct thread *thread = get_thread(comms, tid);
	u64 now = comms->time.info.now;

	if (thread->era == comms->era)
		return thread->comm;
	if (time >= thread->next_look) {
		struct machine *machine = comms->time.recording->machine;

		thread->is_alive |= machine->ops->find_task(machine, tid, &thread->live);
		thread->next_look = (time > now ? time : now) + LOOK_AGAIN_AFTER;
	}
	/* The record may be that of an earlier owner of the id. */
	if (!thread->is_alive ||
	    (time && timebase_is_before(&comms->time, time, thread->live.started)))
		return NULL;
	return thread->live.comm;
}

static void learn_comm(struct comms *comms, const struct perf_event_header *record)
{
	char comm[COMM_SIZE];
	int tid = sideband_comm(record, comm);
	struct thread *thread;

	if (tid <= 0)
		return;
	thread = get_thread(comms, tid);
	thread->era = comms->era;
	memcpy(thread->comm, comm, COMM_SIZE);
}

static void learn_fork(struct comms *comms, const struct perf_event_header *record)
{
	const struct fork_record *fork = sideband_fork(record);
	struct thread child = {};
	const char *inherited;

	if (!fork)
		return;
	inherited = fork->ptid > 0 ? name_at(comms, fork->ptid, fork->time) : NULL;
	child.tid = fork->tid;
	if (inherited) {
		child.era = comms->era;
		memcpy(child.comm, inherited, COMM_SIZE);
	}
	*get_thread(comms, child.tid) = child;
}

static bool ring_has_names(const struct recording *recording, u32 ring)
{
	for (const struct source *s = recording_ring_sources(recording, ring); s;
	     s = s->next_in_ring)
		if (s->attr.comm)
			return true;
	return false;
}

void comms_learn(struct comms *comms, const struct item *item)
{
	/* A task that forked on a quiet CPU may have run exec() on the one that wrapped. */
	if (item->kind == ITEM_GAP) {
		comms->era += item->gap.lost && ring_has_names(comms->time.recording, item->ring);
	} else if (item->kind == ITEM_SIDEBAND) {
		learn_comm(comms, item->record);
		learn_fork(comms, item->record);
	}
}

const char *comms_find(struct comms *comms, const struct item *item)
{
	const struct sample *sample = &item->sample;

	if (item->comm || sample->tid < 0)
		return item->comm;
	if (sample->tid)
		return name_at(comms, sample->tid, sample->time);

	memset(comms->idle, 0, COMM_SIZE);
	if (item->cpu >= 0)
		snprintf(comms->idle, COMM_SIZE, "swapper/%hu", (u16)item->cpu);
	else
		strcpy(comms->idle, "swapper");
	return comms->idle;
}
