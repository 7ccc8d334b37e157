// SPDX-License-Identifier: GPL-2.0
/*
 * slow-io: from a block request's issue to the driver until its completion.
 *
 * Its thread is the one that made it, since any other may issue it.
 */
#include <linux/blk-mq.h>

#include "source/stopwatch.h"

/**
 * struct note - a request under way
 * @issued: when that first was, or 0. A retry after a timeout is the same wait.
 * @sector: its first; the request's own moves on as parts complete
 * @tid: its thread, or 0 if it is not one thread's
 * @covered: that one is the event's business
 * @comm: its name
 */
struct note {
	u64 issued;
	u64 sector;
	pid_t tid;
	bool covered;
	char comm[TASK_COMM_LEN];
};

static struct note *begin_note(struct persistent_stopwatch *watch, unsigned long *slot,
			       bool is_ours)
{
	struct note *note = persistent_waits_note(&watch->waits, slot);

	*note = (struct note) { .covered = true };
	if (is_ours) {
		note->tid = current->pid;
		note->covered = watch->hook->covers(watch->hook, current);
		memcpy(note->comm, current->comm, sizeof(note->comm));
	}
	return note;
}

static void on_made(void *data, struct request *request)
{
	struct persistent_stopwatch *watch = data;
	unsigned long *slot = persistent_waits_find(&watch->waits, request);

	/* An insert comes again after a requeue. */
	if (slot && !HAVE_BLOCK_IO_START)
		return;
	/* If there is no room, there may be at its issue. */
	slot = slot ?: persistent_waits_add(&watch->waits, request);
	if (slot)
		begin_note(watch, slot, true);
}

static void on_issue(void *data, struct request *request)
{
	struct persistent_stopwatch *watch = data;
	unsigned long *slot = persistent_waits_find(&watch->waits, request);
	struct note *note;

	if (slot) {
		note = persistent_waits_note(&watch->waits, slot);
	} else {
		slot = persistent_stopwatch_add(watch, request);
		if (!slot)
			return;
		/* One flush serves all who have asked for one. */
		note = begin_note(watch, slot,
				  !HAVE_BLOCK_IO_START && req_op(request) != REQ_OP_FLUSH);
	}
	if (note->issued)
		return;
	/* As in block_rq_issue, one that has no place on the disk has 0. */
	note->sector = blk_rq_pos(request);
	if (blk_rq_is_passthrough(request) || note->sector == (sector_t)-1)
		note->sector = 0;
	note->issued = persistent_stopwatch_now();
}

static noinline void report(struct persistent_stopwatch *watch, const struct request *request,
			    const struct note *note, u64 duration)
{
	struct persistent_wait_record record = {
		.duration = duration,
		.tid = note->tid,
		.dev = request->q->disk ? disk_devt(request->q->disk) : 0,
		.sector = note->sector,
	};

	memcpy(record.comm, note->comm, sizeof(record.comm));
	persistent_stopwatch_hit(watch, &record);
}

static void on_complete(void *data, struct request *request, blk_status_t error, unsigned int bytes)
{
	struct persistent_stopwatch *watch = data;
	unsigned long *slot = persistent_waits_find(&watch->waits, request);
	const struct note *note;
	s64 duration;

	if (!slot || bytes < blk_rq_bytes(request))
		return;
	note = persistent_waits_note(&watch->waits, slot);
	duration = persistent_stopwatch_now() - note->issued;
	if (unlikely(note->issued && note->covered && duration >= watch->threshold))
		report(watch, request, note, duration);
	persistent_waits_remove(slot);
}

/* It has become a part of another, and is freed without a completion. */
static void on_merge(void *data, struct request *request)
{
	struct persistent_stopwatch *watch = data;

	persistent_waits_remove(persistent_waits_find(&watch->waits, request));
}

static const struct persistent_field fields[] = {
	PERSISTENT_WAIT_FIELD("u64", duration, false),
	PERSISTENT_WAIT_FIELD("pid_t", tid, true),
	PERSISTENT_WAIT_FIELD("char[16]", comm, false),
	PERSISTENT_WAIT_FIELD("dev_t", dev, false),
	PERSISTENT_WAIT_FIELD("u64", sector, false),
};

static_assert(MINORBITS == 20);

const struct persistent_stopwatch_kind persistent_slow_io = {
	.prefix = "slow-io:",
	.event = "slow_io",
	.fields = fields,
	.nr_fields = ARRAY_SIZE(fields),
	.print =
		"\"comm=%s tid=%d duration=%llu [ns] dev=%u,%u sector=%llu\", REC->comm, REC->tid, REC->duration, REC->dev >> 20, REC->dev & 0xfffff, REC->sector",
	.note_size = sizeof(struct note),
	.slots_per_cpu = 512,
	.probes = {
		{ "block_rq_complete", on_complete },
		{ "block_rq_merge", on_merge },
		{ "block_rq_issue", on_issue },
		{ HAVE_BLOCK_IO_START ? "block_io_start" : "block_rq_insert", on_made },
	},
};
