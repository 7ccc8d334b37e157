// SPDX-License-Identifier: GPL-2.0
/* Names threads from perf's COMM and FORK records, or failing those by asking the machine. */
#include <stdio.h>
#include <stdlib.h>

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
	const u32 count = recording_nr_events(recording);

	*comms = (struct comms){ .events = xcalloc(count, sizeof(*comms->events)) };
	for (u32 i = 0; i < count; i++)
		comms->events[i].era = 1;
	timebase_init(&comms->time, recording);
}

void comms_free(struct comms *comms)
{
	for (u32 i = 0; i < recording_nr_events(comms->time.recording); i++)
		tidmap_free(&comms->events[i].threads);
	free(comms->events);
}

static struct thread *get_thread(struct event_comms *known, int tid)
{
	return tidmap_get(&known->threads, tid, sizeof(struct thread));
}

static const char *name_at(struct comms *comms, struct event_comms *known, int tid, u64 time)
{
	struct thread *thread = get_thread(known, tid);
	u64 now = comms->time.info.now;

	if (thread->era == known->era)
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

static void learn_comm(struct event_comms *known, const struct perf_event_header *record)
{
	char comm[COMM_SIZE];
	int tid = sideband_comm(record, comm);
	struct thread *thread;

	if (tid <= 0)
		return;
	thread = get_thread(known, tid);
	thread->era = known->era;
	memcpy(thread->comm, comm, COMM_SIZE);
}

static void learn_fork(struct comms *comms, struct event_comms *known,
		       const struct perf_event_header *record)
{
	const struct fork_record *fork = sideband_fork(record);
	struct thread child = {};
	const char *inherited;

	if (!fork)
		return;
	inherited = fork->ptid > 0 ? name_at(comms, known, fork->ptid, fork->time) : NULL;
	child.tid = fork->tid;
	if (inherited) {
		child.era = known->era;
		memcpy(child.comm, inherited, COMM_SIZE);
	}
	*get_thread(known, child.tid) = child;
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
	struct event_comms *known = &comms->events[item->event->part_index];

	/* A task that forked on a quiet CPU may have run exec() on the one that wrapped. */
	if (item->kind == ITEM_GAP) {
		known->era += item->gap.lost && ring_has_names(comms->time.recording, item->ring);
	} else if (item->kind == ITEM_SIDEBAND) {
		learn_comm(known, item->record);
		learn_fork(comms, known, item->record);
	}
}

const char *comms_find(struct comms *comms, const struct item *item)
{
	const struct sample *sample = &item->sample;

	if (item->comm || item->frames || sample->tid < 0)
		return item->comm;
	if (sample->tid)
		return name_at(comms, &comms->events[item->event->part_index], sample->tid,
			       sample->time);

	memset(comms->idle, 0, COMM_SIZE);
	if (item->cpu >= 0)
		snprintf(comms->idle, COMM_SIZE, "swapper/%hu", (u16)item->cpu);
	else
		strcpy(comms->idle, "swapper");
	return comms->idle;
}
