// SPDX-License-Identifier: GPL-2.0
/* Block requests, from their issue to the driver until their completion. */
#include <stdint.h>

#include "report/waits_state.h"

static struct interval request_of_sample(const struct waits *waits)
{
	struct interval like = {
		.kind = INTERVAL_IO,
		.from = waits->now,
		.tid = -1,
		.pid = -1,
		.waker.tid = -1,
		.io = {
			.dev = field(waits, BLOCK_DEV),
			.sector = field(waits, BLOCK_SECTOR),
			.sectors = field(waits, BLOCK_SECTORS),
		},
	};

	/* One that has no place on the disk is issued with 0, and may complete with -1. */
	if (like.io.sector == UINT64_MAX)
		like.io.sector = 0;
	part_string(waits->part, &waits->item->sample, BLOCK_RWBS, like.io.rwbs,
		    sizeof(like.io.rwbs));
	return like;
}

/* Passes over those whose completion may be among the missing records. */
static struct block_request *find(struct waits *waits, const struct interval *like, bool is_issued)
{
	struct block_request *request;

	while ((request = requests_find(&waits->requests, like, is_issued))) {
		if (request->interval.from >= waits->sight.since[TOPIC_IO])
			break;
		requests_remove(&waits->requests, request);
	}
	return request;
}

/*
 * Sources start one by one, so a completion may be missing; and left in line, its request would
 * make each later one of that place seem long. Only another thread's is likely to be under way.
 */
static void drop_twin(struct waits *waits, const struct interval *like)
{
	struct block_request *twin = find(waits, like, true);

	/* Where requeues are not recorded, a second issue looks just like one. */
	if (twin && (twin->interval.tid == like->tid || !like->io.sectors ||
		     !waits->roles.has[ROLE_REQUEUE]))
		requests_remove(&waits->requests, twin);
}

void block_begin(struct waits *waits)
{
	struct interval like = request_of_sample(waits);
	struct block_request *request;

	if (waits->roles.flaws[TOPIC_IO])
		return;
	if (sample_context(waits).kind == WAKER_THREAD) {
		const struct thread *thread = thread_own(waits);

		like.tid = thread->tid;
		like.pid = thread->pid;
		like.cgroup = thread->cgroup;
		memcpy(like.comm, thread->comm, COMM_SIZE);
	}
	request = find(waits, &like, false);
	if (waits->part->role == ROLE_ISSUE)
		drop_twin(waits, &like);
	if (!request)
		request = requests_add(&waits->requests, &like);
	else if (waits->part->role == ROLE_INSERT && !request->is_requeued)
		request->interval = like;
	request->interval.from = like.from;
	request->interval.io.sectors = like.io.sectors;
	request->sectors = like.io.sectors;
	request->is_issued = waits->part->role == ROLE_ISSUE;
}

void block_requeue(struct waits *waits)
{
	const struct interval like = request_of_sample(waits);
	struct block_request *request = find(waits, &like, true);

	if (request) {
		request->is_issued = false;
		request->is_requeued = true;
	}
}

void block_complete(struct waits *waits)
{
	const struct interval like = request_of_sample(waits);
	struct block_request *request = find(waits, &like, true);
	struct cpu *cpu = waits->cpu;

	if (!request)
		return;
	request->interval.io.error = field(waits, BLOCK_ERROR) ?: request->interval.io.error;
	if (like.io.sectors < request->sectors) {
		requests_advance(&waits->requests, request, like.io.sectors);
		return;
	}
	/* A persistent:slow_io record that came first has been paired with this one. */
	cpu->request_progress = NOT_BEGUN;
	if (!request->is_given) {
		cpu->request = request->interval;
		cpu->request.to = waits->now;
		cpu->request_progress = interval_give_if_sure(waits, &cpu->request, NULL);
	}
	requests_remove(&waits->requests, request);
}

static bool starts_near(const struct interval *a, const struct interval *b)
{
	const u64 distance = a->from > b->from ? a->from - b->from : b->from - a->from;

	return distance <= (b->to - b->from) / 2;
}

void block_slow(struct waits *waits)
{
	struct interval given, told = interval_of_slow(waits, INTERVAL_IO);
	struct block_request *request;
	struct cpu *cpu = waits->cpu;

	told.io.dev = field(waits, SLOW_DEV);
	told.io.sector = field(waits, SLOW_SECTOR);
	if (told.tid > 0) {
		const struct thread *thread = thread_get(waits, told.tid);

		told.pid = thread->pid;
		told.cgroup = thread->cgroup;
	}
	if (!told.tid)
		told.tid = -1;

	/* Its completion is the record just before this one, or just after. */
	if (!cpu->request_progress || cpu->request.io.dev != told.io.dev ||
	    cpu->request.io.sector != told.io.sector || !starts_near(&cpu->request, &told)) {
		request = find(waits, &told, true);
		cpu->request_progress = NOT_BEGUN;
		if (request && starts_near(&request->interval, &told)) {
			request->is_given = true;
			cpu->request = request->interval;
			cpu->request_progress = UNDER_WAY;
		}
	}
	/* The module knows who queued it, even if a kernel worker issued it. */
	given = cpu->request;
	if (cpu->request_progress == GIVEN && given.tid != told.tid)
		cpu->request.corrects = &given;
	cpu->request.tid = told.tid;
	cpu->request.pid = told.pid;
	cpu->request.cgroup = told.cgroup;
	memcpy(cpu->request.comm, told.comm, COMM_SIZE);
	interval_confirm(waits, &cpu->request, &cpu->request_progress, &told, NULL);
	cpu->request.corrects = NULL;
}

const char *rwbs_words(const char *rwbs)
{
	switch (rwbs_operation(rwbs)) {
	case 'R':
		return "read";
	case 'W':
		return "write";
	case 'D':
		return "discard";
	case 'F':
		return "flush";
	}
	return "request";
}
