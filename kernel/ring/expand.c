// SPDX-License-Identifier: GPL-2.0
/*
 * Turning compact records into perf's. This calls nothing of the kernel's but
 * string functions, so that a reader of a ring's memory can compile it too.
 */
#include <linux/string.h>

#include "ring/expand.h"

struct task_ids {
	u32 pid;
	u32 tid;
};

/* Its cgroup may follow, and a struct sample_id does. */
struct comm_record {
	struct perf_event_header header;
	struct persistent_task task;
};

struct sample_id {
	struct task_ids ids;
	u64 time;
	u32 cpu;
	u32 reserved;
	u64 id;
};

struct sample_record {
	struct perf_event_header header;
	u64 id;
	u64 ip;
	struct task_ids ids;
	u64 time;
	u32 cpu;
	u32 reserved;
	u64 period;
	u64 rest[];
};

/* perf's raw size, and the first bytes of a tracepoint's record. */
struct raw_start {
	u32 size;
	u16 type;
	u8 flags;
	u8 preempt_count;
};

static size_t preface_size(enum persistent_preface preface)
{
	if (preface == PERSISTENT_PREFACE_CGROUP)
		return sizeof(struct persistent_comm);
	if (preface == PERSISTENT_PREFACE_COMM)
		return sizeof(struct comm_record) + sizeof(struct sample_id);
	return 0;
}

/**
 * persistent_record_expand() - write a compact record as perf's records
 * @record: an intact copy
 * @owner: the task that it belongs to
 * @type: its tracepoint's id, if it has a raw part
 * @preface: which PERF_RECORD_COMM to put before the sample, if any
 * @cpu: the ring's CPU
 * @out: where to write
 * @room: the bytes at @out
 *
 * Return: the bytes written, or 0 if they do not fit.
 */
size_t persistent_record_expand(const struct persistent_record *record,
				const struct persistent_owner *owner, u16 type,
				enum persistent_preface preface, int cpu, void *out, size_t room)
{
	const struct persistent_task *task = &owner->task;
	const struct task_ids ids = { task->pid, task->tid };
	const u64 *in = (const u64 *)(record + 1);
	bool has_raw = record->misc & PERSISTENT_RECORD_RAW;
	size_t comm_size = preface_size(preface);
	u64 id = persistent_source_id(record->source), period = 1;
	size_t chain_size = 0, raw_size, size;
	struct sample_record *sample = out + comm_size;

	if (record->misc & PERSISTENT_RECORD_TASK)
		in += sizeof(*task) / sizeof(u64);
	if (record->misc & PERSISTENT_RECORD_PERIOD)
		period = *in++;
	if (record->misc & PERSISTENT_RECORD_CALLCHAIN)
		chain_size = (1 + *in) * sizeof(u64);
	raw_size = (const void *)record + record->size - (const void *)in - chain_size;

	size = sizeof(*sample) + chain_size + (has_raw ? sizeof(struct raw_start) + raw_size : 0);
	if (comm_size + size > room)
		return 0;

	if (comm_size) {
		struct sample_id *sample_id = out + comm_size - sizeof(*sample_id);
		struct comm_record *comm = out;

		*comm = (struct comm_record) {
			.header = { .type = PERF_RECORD_COMM, .size = comm_size },
			.task = { .pid = task->pid, .tid = task->tid },
		};
		memcpy(comm->task.comm, task->comm, strnlen(task->comm, sizeof(task->comm) - 1));
		if (preface == PERSISTENT_PREFACE_CGROUP)
			((struct persistent_comm *)out)->cgroup = owner->cgroup;
		*sample_id = (struct sample_id) {
			.ids = ids,
			.time = record->time,
			.cpu = cpu,
			.id = id,
		};
	}

	*sample = (struct sample_record) {
		.header = {
			.type = PERF_RECORD_SAMPLE,
			.misc = record->misc & PERF_RECORD_MISC_CPUMODE_MASK,
			.size = size,
		},
		.id = id,
		.ip = record->ip,
		.ids = ids,
		.time = record->time,
		.cpu = cpu,
		.period = period,
	};
	memcpy(sample->rest, in, chain_size);
	if (has_raw) {
		struct raw_start *start = (void *)sample->rest + chain_size;

		*start = (struct raw_start) {
			.size = PERSISTENT_RAW_SKIP + raw_size,
			.type = type,
			.flags = record->trace_flags,
			.preempt_count = record->preempt_count,
		};
		memcpy(start + 1, (const void *)in + chain_size, raw_size);
	}
	return comm_size + size;
}
