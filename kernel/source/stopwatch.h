/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_SOURCE_STOPWATCH_H
#define _PERSISTENT_SOURCE_STOPWATCH_H

#include <linux/timekeeping.h>

#include "source/format.h"
#include "source/source.h"
#include "source/waits.h"

#define PERSISTENT_STOPWATCH_PROBES	4

/**
 * struct persistent_stopwatch_kind - one kind of wait
 * @prefix: of its word, up to the duration
 * @event: its records are persistent:@event
 * @fields: theirs, starting with PERSISTENT_WAIT_FIELDS
 * @nr_fields: how many there are
 * @print: their print format
 * @note_size: what it keeps for a wait under way
 * @slots_per_cpu: how many of those to expect
 * @probes: each takes the stopwatch. Those that end a wait come first, so that
 *	no wait is begun whose end could be missed.
 */
struct persistent_stopwatch_kind {
	const char *prefix;
	const char *event;
	const struct persistent_field *fields;
	unsigned int nr_fields;
	const char *print;
	unsigned int note_size;
	unsigned int slots_per_cpu;
	struct {
		const char *tracepoint;
		void *probe;
	} probes[PERSISTENT_STOPWATCH_PROBES];
};

/**
 * struct persistent_stopwatch - a source that times waits; constant while attached
 * @kind: of which
 * @threshold: the nanoseconds from which one is a hit
 * @id: its records' type
 * @hook: takes the hits
 * @waits: has memory only while attached
 * @hooked: the tracepoints of @kind's probes
 */
struct persistent_stopwatch {
	const struct persistent_stopwatch_kind *kind;
	s64 threshold;
	u16 id;
	struct persistent_hook *hook;
	struct persistent_waits waits;
	struct tracepoint *hooked[PERSISTENT_STOPWATCH_PROBES];
};

/* Each kind's record is a start of this. */
struct persistent_wait_record {
	struct trace_entry entry;
	u64 duration;
	pid_t tid;
	char comm[TASK_COMM_LEN];
	union {
		dev_t dev;
		int id;
	};
	union {
		u64 sector;
		long ret;
	};
	u32 padding;
};

#define PERSISTENT_WAIT_FIELD(_type, member, _is_signed) {			\
	.name = #member,							\
	.type = _type,								\
	.offset = offsetof(struct persistent_wait_record, member),		\
	.size = sizeof_field(struct persistent_wait_record, member),		\
	.is_signed = _is_signed,						\
}

extern const struct persistent_stopwatch_kind persistent_slow_runq;
extern const struct persistent_stopwatch_kind persistent_slow_io;
extern const struct persistent_stopwatch_kind persistent_slow_syscall;

/* Not the records' clock: a suspend is no wait. */
static __always_inline u64 persistent_stopwatch_now(void)
{
	return ktime_get_mono_fast_ns();
}

/* A slot for a key that has none. If there is no room, the wait is counted and this is NULL. */
static __always_inline unsigned long *persistent_stopwatch_add(struct persistent_stopwatch *watch,
							       const void *key)
{
	unsigned long *slot = persistent_waits_add(&watch->waits, key);

	if (unlikely(!slot))
		watch->hook->overflow(watch->hook);
	return slot;
}

/* For a kind whose note is only the time. @slot is @task's, or NULL if it has none. */
static __always_inline void persistent_stopwatch_start(struct persistent_stopwatch *watch,
						       const struct task_struct *task,
						       unsigned long *slot)
{
	if (!slot && watch->hook->covers(watch->hook, task))
		slot = persistent_stopwatch_add(watch, task);
	if (slot)
		*(u64 *)persistent_waits_note(&watch->waits, slot) = persistent_stopwatch_now();
}

/* And its end. Returns the duration if that makes a hit, or else 0. */
static __always_inline u64 persistent_stopwatch_stop(struct persistent_stopwatch *watch,
						     const struct task_struct *task)
{
	unsigned long *slot = persistent_waits_find(&watch->waits, task);
	s64 duration;

	if (!slot)
		return 0;
	duration = persistent_stopwatch_now() - *(u64 *)persistent_waits_note(&watch->waits, slot);
	persistent_waits_remove(slot);
	return duration >= watch->threshold ? duration : 0;
}

void persistent_stopwatch_hit(struct persistent_stopwatch *watch,
			      struct persistent_wait_record *record);
int persistent_stopwatch_attach(struct persistent_source *source, struct persistent_hook *hook,
				struct persistent_refusal *why);
void persistent_stopwatch_detach(struct persistent_source *source);

#endif /* _PERSISTENT_SOURCE_STOPWATCH_H */
