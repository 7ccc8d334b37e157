// SPDX-License-Identifier: GPL-2.0
/*
 * Writing compact records.
 *
 * A run of records from one task names the task once, in its first record and
 * again every task_interval bytes. That makes the name exact, also for a task
 * long gone, at almost no cost in room. A move to another cgroup ends a run.
 */
#include <linux/kprobes.h>
#include <linux/sched.h>
#include <linux/timekeeping.h>
#include <linux/trace_events.h>

#include "lib/cgroup.h"
#include "ring/expand.h"
#include "ring/landmarks.h"
#include "ring/write.h"

#define FLAGS_AT	offsetof(struct trace_entry, flags)

static_assert(offsetof(struct persistent_record, trace_flags) == FLAGS_AT);
static_assert(offsetof(struct persistent_record, preempt_count) ==
	      offsetof(struct trace_entry, preempt_count));
static_assert(offsetof(struct persistent_record, size) ==
	      offsetof(struct perf_event_header, size));
static_assert(sizeof_field(struct persistent_task, comm) == TASK_COMM_LEN);
static_assert(offsetof(struct trace_entry, pid) == PERSISTENT_RAW_SKIP);
static_assert(sizeof(local64_t) == sizeof(u64));

/*
 * The writer. It runs on the ring's CPU with preemption off, in any context up
 * to NMI, so the only concurrency is that of one writer interrupting another.
 * The inner one always finishes first, and they share "current".
 *
 * A resize seals the ring, but never between a writer's enter() and its leave().
 */

static __always_inline bool is_sealed(u64 head)
{
	return head & PERSISTENT_SEAL;
}

static __always_inline void wake_if_due(struct persistent_compact *compact, u64 offset)
{
	if (unlikely(offset >= READ_ONCE(compact->ring.wake_at))) {
		WRITE_ONCE(compact->ring.wake_at, U64_MAX);
		irq_work_queue(compact->wakeup);
	}
}

static __always_inline void enter(struct persistent_compact *compact)
{
	/* An interruption leaves @nest as it found it, so this needs no atomic. */
	WRITE_ONCE(compact->nest, READ_ONCE(compact->nest) + 1);
	barrier();
}

/* Undo enter() if the ring is sealed, which leaves nothing to publish. */
static __always_inline bool back_out(struct persistent_compact *compact)
{
	if (likely(!is_sealed(local64_read(persistent_reserved_head(compact->state)))))
		return false;
	WRITE_ONCE(compact->nest, READ_ONCE(compact->nest) - 1);
	return true;
}

/*
 * Show readers a head and its count, and leave. Only the outermost writer gets
 * here. Returns false if another has come in meanwhile, and left publishing to us.
 */
static __always_inline bool publish(struct persistent_compact *compact,
				    struct persistent_ring_state *state, u64 head, u64 stored)
{
	persistent_compact_publish(state, head, stored);
	barrier();
	WRITE_ONCE(compact->nest, 0);
	barrier();
	return head == local64_read(persistent_reserved_head(state));
}

static __always_inline void leave(struct persistent_compact *compact)
{
	unsigned int nest = READ_ONCE(compact->nest);
	struct persistent_ring_state *state = compact->state;
	u64 head, stored;

	barrier();
	if (unlikely(nest > 1)) {
		WRITE_ONCE(compact->nest, nest - 1);
		return;
	}

	for (;;) {
		do {
			head = local64_read(persistent_reserved_head(state));
			stored = local64_read(&compact->stored);
		} while (unlikely(head != local64_read(persistent_reserved_head(state))));
		persistent_landmark_set(compact, -head, stored);
		if (likely(publish(compact, state, head, stored)))
			break;
		enter(compact);
		if (back_out(compact))
			return;
	}
	wake_if_due(compact, -head);
}

/* The offset that no record may end after. */
static __always_inline u64 limit(const struct persistent_compact *compact)
{
	if (compact->keep)
		return READ_ONCE(compact->keep_until);
	/* Inner writers must not lap a record that an outer one is still writing. */
	return compact->ring.size - READ_ONCE(compact->ring.page->data_head);
}

/* Is only the cap of a resize in the way of @end, and can that still be called off? */
static __always_inline bool vetoes_cap(const struct persistent_compact *compact, u64 end)
{
	atomic_t *verdict = READ_ONCE(compact->verdict);

	if (!compact->keep || !READ_ONCE(compact->keep_until) ||
	    end > compact->ring.size - READ_ONCE(compact->ring.page->data_tail))
		return false;
	return !verdict || atomic_cmpxchg(verdict, PERSISTENT_VERDICT_OPEN,
					  PERSISTENT_VERDICT_VETOED) != PERSISTENT_VERDICT_AGREED;
}

static __always_inline void drop(struct persistent_compact *compact)
{
	local64_inc((local64_t *)&compact->state->dropped);
	/* What is kept must have no holes, so a smaller record may not follow. */
	if (compact->keep) {
		WRITE_ONCE(compact->keep_until, 0);
		WRITE_ONCE(compact->task_until, 0);
	}
}

/* It never passes the limit, so that one comparison with it stands for both. */
static __always_inline void set_task_until(struct persistent_compact *compact, u64 offset)
{
	WRITE_ONCE(compact->task_until, min(offset, limit(compact)));
	/* A writer that interrupted us may just have found the ring full. */
	if (unlikely(!limit(compact)))
		WRITE_ONCE(compact->task_until, 0);
}

/* Is "current" the task that was last named? memcmp() would be a loop over bytes. */
static __always_inline bool is_named(const struct persistent_compact *compact, u32 cgroup)
{
	const struct persistent_task *task = &compact->named.task;
	const u64 *named = (const u64 *)task->comm, *comm = (const u64 *)current->comm;

	return task->tid == current->pid && task->pid == current->tgid &&
	       named[0] == get_unaligned(comm) && named[1] == get_unaligned(comm + 1) &&
	       compact->named.cgroup == cgroup;
}

/* Has a trigger other than @source fired? What comes after it is not wanted, so not lost. */
static __always_inline bool is_shut(const struct persistent_compact *compact, unsigned int source)
{
	unsigned int fired = atomic_read(compact->fired);

	return unlikely(fired) && fired != source + 1;
}

static __always_inline void put_header(struct persistent_record *record, unsigned int source,
				       u16 misc, unsigned int size, u64 time, struct pt_regs *regs)
{
	record->source = source;
	record->misc = misc | (user_mode(regs) ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL);
	record->size = size;
	record->time = time;
	record->ip = instruction_pointer(regs);
}

/* Copy @size bytes, from @chunk to twice that, as two chunks that may overlap. */
static __always_inline void copy_ends(void *to, const void *from, size_t size, const size_t chunk)
{
	__builtin_memcpy(to, from, chunk);
	__builtin_memcpy(to + size - chunk, from + size - chunk, chunk);
}

/* @size bytes of @raw go to @to, after those that the header stands for. */
static __always_inline void put_raw(struct persistent_record *record, u64 *to,
				    const struct trace_entry *raw, size_t size)
{
	const void *from = (const void *)raw + PERSISTENT_RAW_SKIP;

	/* The flags and the preempt count. */
	*(u16 *)((void *)record + FLAGS_AT) = *(const u16 *)((const void *)raw + FLAGS_AT);
	if (unlikely(size % sizeof(u64)))
		to[size / sizeof(u64)] = 0;
	/* Most are this short, and a call would cost as much as the copy. */
	if (likely(size >= 32 && size <= 64))
		copy_ends(to, from, size, 32);
	else if (size >= 16 && size < 32)
		copy_ends(to, from, size, 16);
	else if (size >= 8 && size < 16)
		copy_ends(to, from, size, 8);
	else
		memcpy(to, from, size);
}

/* The clock is read by the caller: a probe on it would make the loop retry for ever. */
static noinline u64 write_any(struct persistent_compact *compact, unsigned int source, u64 period,
			      struct pt_regs *regs, const struct perf_callchain_entry *chain,
			      const struct perf_raw_frag *trace, u64 time)
{
	unsigned int base = sizeof(struct persistent_record), size, depth = 0;
	struct persistent_record *record;
	u64 head, end, *next;
	local64_t *reserved;
	bool with_task;
	u16 misc = 0;
	u32 cgroup;

	if (period != 1) {
		misc |= PERSISTENT_RECORD_PERIOD;
		base += sizeof(u64);
	}
	if (chain) {
		misc |= PERSISTENT_RECORD_CALLCHAIN;
		depth = READ_ONCE(chain->nr);
		base += (1 + depth) * sizeof(u64);
	}
	if (trace) {
		misc |= PERSISTENT_RECORD_RAW;
		base += ALIGN(trace->size - PERSISTENT_RAW_SKIP, sizeof(u64));
	}

again:
	reserved = persistent_reserved_head(compact->state);
	enter(compact);
	do {
		head = local64_read(reserved);
		barrier();
		/* After the head, so that a trigger that interrupts us stays the last. */
		if (is_shut(compact, source))
			goto refused;
		/* A writer that interrupted us is ahead in the ring: keep time in order. */
		time = max(time, compact->last_time);
		/* Once, since another CPU can move the task at any time. */
		cgroup = persistent_current_cgroup();
		with_task = -head + base > compact->task_until || !is_named(compact, cgroup);
		size = base;
		if (with_task) {
			/* A sealed ring's task_until is 0, so the others need not look. */
			if (unlikely(is_sealed(head)))
				goto refused;
			size += sizeof(struct persistent_task);
		}
		end = -head + size;
		if (unlikely(end > limit(compact)) && !vetoes_cap(compact, end)) {
			drop(compact);
			goto refused;
		}
	} while (unlikely(local64_cmpxchg(reserved, head, -end) != head));
	WRITE_ONCE(compact->last_time, time);
	local64_inc(&compact->stored);
	smp_wmb(); /* the reservation, then the data; see get_horizon() */

	record = persistent_ring_at(&compact->ring, end);
	next = (u64 *)(record + 1);
	if (with_task) {
		struct persistent_task *task = (void *)next;

		misc |= PERSISTENT_RECORD_TASK;
		task->pid = current->tgid;
		task->tid = current->pid;
		/* A rename may race with this copy; readers terminate the name. */
		memcpy(task->comm, current->comm, sizeof(task->comm));
		next = (u64 *)(task + 1);
		*persistent_compact_cgroup(compact, end) = cgroup;
		compact->named.task = *task;
		compact->named.cgroup = cgroup;
		set_task_until(compact, end - size + compact->task_interval);
	}
	put_header(record, source, misc, size, time, regs);
	if (misc & PERSISTENT_RECORD_PERIOD)
		*next++ = period;
	if (chain) {
		*next++ = depth;
		memcpy(next, chain->ip, depth * sizeof(u64));
		next += depth;
	}
	if (trace) {
		put_raw(record, next, trace->data, trace->size - PERSISTENT_RAW_SKIP);
	} else {
		record->trace_flags = 0;
		record->preempt_count = 0;
	}
	leave(compact);
	return time;

refused:
	if (back_out(compact)) {
		compact = compact->successor;
		goto again;
	}
	leave(compact);
	return 0;
}

/* So would a probe within the loop. */
NOKPROBE_SYMBOL(write_any);

/*
 * @chain may be NULL, and so may @trace, a tracepoint's record. Returns the
 * record's time, or 0 if it was not stored.
 */
u64 persistent_record_write(struct persistent_compact *compact, unsigned int source, u64 period,
			    struct pt_regs *regs, const struct perf_callchain_entry *chain,
			    const struct perf_raw_frag *trace)
{
	return write_any(compact, source, period, regs, chain, trace, ktime_get_boot_fast_ns());
}

/**
 * persistent_record_write_for() - write a user-mode record in the name of any task
 * @compact: no resize may be under way
 * @source: the source's index
 * @owner: who the record is to belong to
 * @ip: its address
 * @trace: a tracepoint's record
 *
 * Call it in an interrupt on the ring's CPU, or anywhere while that is kept offline.
 *
 * Return: the record's time; 0 if the ring is full or frozen, which counts as no
 * loss; or U64_MAX if this has interrupted a writer, and must be tried again.
 */
u64 persistent_record_write_for(struct persistent_compact *compact, unsigned int source,
				const struct persistent_owner *owner, unsigned long ip,
				const struct perf_raw_frag *trace)
{
	local64_t *reserved = persistent_reserved_head(compact->state);
	size_t raw_size = trace->size - PERSISTENT_RAW_SKIP;
	u64 time = ktime_get_boot_fast_ns(), head, end;
	struct persistent_record *record;
	size_t size;

	/* That writer may be about to note its own task as the last one named. */
	if (READ_ONCE(compact->nest))
		return U64_MAX;

	size = sizeof(*record) + sizeof(owner->task) + ALIGN(raw_size, sizeof(u64));
	preempt_disable();
	enter(compact);
	do {
		head = local64_read(reserved);
		barrier();
		end = -head + size;
		if (is_shut(compact, source) || end > limit(compact)) {
			time = 0;
			goto out;
		}
		time = max(time, compact->last_time);
		/* Before the exchange, since an NMI may write straight after it. */
		WRITE_ONCE(compact->task_until, 0);
		barrier();
	} while (local64_cmpxchg(reserved, head, -end) != head);
	WRITE_ONCE(compact->last_time, time);
	local64_inc(&compact->stored);
	smp_wmb(); /* the reservation, then the data; see get_horizon() */

	record = persistent_ring_at(&compact->ring, end);
	*record = (struct persistent_record) {
		.source = source,
		.misc = PERF_RECORD_MISC_USER | PERSISTENT_RECORD_TASK | PERSISTENT_RECORD_RAW,
		.size = size,
		.time = time,
		.ip = ip,
	};
	*(struct persistent_task *)(record + 1) = owner->task;
	*persistent_compact_cgroup(compact, end) = owner->cgroup;
	put_raw(record, (void *)(record + 1) + sizeof(owner->task), trace->data, raw_size);
out:
	leave(compact);
	preempt_enable();
	return time;
}

NOKPROBE_SYMBOL(persistent_record_write_for);

/* For a writer that has entered, but whose last look at the head came before that. */
static noinline __cold void leave_late(struct persistent_compact *compact)
{
	if (!back_out(compact))
		leave(compact);
}

NOKPROBE_SYMBOL(leave_late);

/*
 * The commonest record is one hit of a tracepoint. This makes one try at it, as the only
 * writer and for the task that was last named, and leaves anything else to write_any().
 */
static __always_inline u64 write_hit(struct persistent_compact *compact, unsigned int source,
				     struct pt_regs *regs, const struct perf_callchain_entry *chain,
				     const struct perf_raw_frag *trace, const bool has_chain)
{
	u64 time = ktime_get_boot_fast_ns(), head, end, stored, *next;
	/* cppcheck-suppress nullPointer */
	size_t chain_words = has_chain ? 1 + READ_ONCE(chain->nr) : 0;
	struct persistent_ring_state *state = compact->state;
	size_t raw_size = trace->size - PERSISTENT_RAW_SKIP;
	struct persistent_record *record;
	size_t size = sizeof(*record) + chain_words * sizeof(u64) + raw_size;

	head = local64_read(persistent_reserved_head(state));
	barrier();
	/* All that is read from here on is still true if the head is. */
	stored = local64_read(&compact->stored) + 1;
	end = size - head;
	if (unlikely(raw_size % sizeof(u64) || READ_ONCE(compact->nest) ||
		     atomic_read(compact->fired) || time < compact->last_time ||
		     end > compact->task_until || !is_named(compact, persistent_current_cgroup())))
		goto any;

	WRITE_ONCE(compact->nest, 1);
	barrier();
	if (unlikely(local64_cmpxchg(persistent_reserved_head(state), head, -end) != head)) {
		leave_late(compact);
		goto any;
	}
	WRITE_ONCE(compact->last_time, time);
	local64_inc(&compact->stored);
	smp_wmb(); /* the reservation, then the data; see get_horizon() */

	record = persistent_ring_at(&compact->ring, end);
	next = (u64 *)(record + 1);
	put_header(record, source,
		   PERSISTENT_RECORD_RAW | (has_chain ? PERSISTENT_RECORD_CALLCHAIN : 0),
		   size, time, regs);
	if (has_chain) {
		*next = chain_words - 1;
		memcpy(next + 1, chain->ip, (chain_words - 1) * sizeof(u64));
	}
	put_raw(record, next + chain_words, trace->data, raw_size);
	barrier();
	if (likely(publish(compact, state, -end, stored))) {
		wake_if_due(compact, end);
	} else {
		enter(compact);
		leave_late(compact);
	}
	return time;

any:
	return write_any(compact, source, 1, regs, chain, trace, time);
}

/* persistent_record_write(), for a period of 1 and no chain. */
notrace void persistent_record_write_hit(struct persistent_compact *compact, unsigned int source,
					 struct pt_regs *regs, const struct perf_raw_frag *trace)
{
	write_hit(compact, source, regs, NULL, trace, false);
}

NOKPROBE_SYMBOL(persistent_record_write_hit);

/* The same, with a chain. */
notrace u64 persistent_record_write_chain(struct persistent_compact *compact, unsigned int source,
					  struct pt_regs *regs,
					  const struct perf_callchain_entry *chain,
					  const struct perf_raw_frag *trace)
{
	return write_hit(compact, source, regs, chain, trace, true);
}

NOKPROBE_SYMBOL(persistent_record_write_chain);
