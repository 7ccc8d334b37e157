/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_SOURCE_SOURCE_H
#define _PERSISTENT_SOURCE_SOURCE_H

#include <linux/cpumask.h>
#include <linux/perf_event.h>

#include "filter/filter.h"

struct persistent_class;
struct persistent_refusal;
struct persistent_source;
struct trace_event_file;

/**
 * struct persistent_hook - takes the hits of a source whose records we make
 * @wants: is the current process one that could ever be recorded? May not sleep.
 * @listens: could this very hit be? Asked before the record is made, which may sleep.
 * @covers: for a source with its own scope: is this thread in the event's? Any context.
 * @overflow: such a source had no room to time a wait. Any context.
 * @hit: @record starts with a struct trace_entry. Preemption is off.
 */
struct persistent_hook {
	bool (*wants)(struct persistent_hook *hook);
	bool (*listens)(struct persistent_hook *hook);
	bool (*covers)(struct persistent_hook *hook, const struct task_struct *task);
	void (*overflow)(struct persistent_hook *hook);
	void (*hit)(struct persistent_hook *hook, struct pt_regs *regs, void *record,
		    unsigned int size);
};

/**
 * struct persistent_source_ops - what only some kinds of source need; each is optional
 * @attach: start to tell the hook of hits. A source that has this is unknown to perf.
 * @detach: undo @attach, and wait for the hits under way
 * @release: let go of what the source holds. No counter or hook is left on it.
 *
 * All may sleep. The caller serializes those of one source.
 */
struct persistent_source_ops {
	int (*attach)(struct persistent_source *source, struct persistent_hook *hook,
		      struct persistent_refusal *why);
	void (*detach)(struct persistent_source *source);
	void (*release)(struct persistent_source *source);
};

/**
 * struct persistent_source - what a word of a definition names; constant once resolved
 * @ops: never NULL
 * @private: that kind's state
 * @word: as it was written
 * @name: @word, but without a probe's arguments; or that of its records, for a slow- one
 * @attr: what to count, and nothing of how. The records of a probe or a mark have the
 *	type PERF_TYPE_TRACEPOINT, and an id that no other tracepoint has.
 * @fields: those of its records. @fields.call is held, and NULL for one given by number.
 * @class: for a tracepoint that is to have a probe of ours, that; else NULL
 * @format: for records that we make: what tracefs would have as their format file
 * @format_name: and the "system:event" that goes with it
 * @cpus: the only CPUs to open it on, as its PMU says; or NULL
 * @is_shared: its PMU counts for several CPUs at once, and knows of no task
 * @is_probe: it was made for this event. Two such are the same only if their names are.
 * @in_user_space: it is a probe there
 * @has_own_scope: its hits are about some thread, which it tests itself
 * @cost: the bytes that it takes, with what it has had the kernel allocate
 */
struct persistent_source {
	const struct persistent_source_ops *ops;
	void *private;
	const char *word;
	const char *name;
	struct perf_event_attr attr;
	struct persistent_fields fields;
	const struct persistent_class *class;
	const char *format;
	const char *format_name;
	const struct cpumask *cpus;
	bool is_shared;
	bool is_probe;
	bool in_user_space;
	bool has_own_scope;
	size_t cost;
};

/*
 * These two return an ERR_PTR(), with @why filled in, or a source to put. They copy
 * @word, and blame @blame, the word of the command that ends with it.
 */
struct persistent_source *persistent_source_get(const char *word, const char *blame,
						struct persistent_refusal *why);
/* persistent:mark, whose record is a struct persistent_mark_record. */
struct persistent_source *persistent_source_get_mark(struct persistent_refusal *why);
void persistent_source_put(struct persistent_source *source);
/* Would the two record the same hits? */
bool persistent_source_same(const struct persistent_source *a, const struct persistent_source *b);

/*
 * Refuse a tracepoint whose hits never reach perf; NULL passes. One that is given by
 * number can be checked only when it has a counter, whose tp_event it is.
 */
int persistent_source_check_call(const struct trace_event_call *call, const char *blame,
				 struct persistent_refusal *why);

/* Fill in the record of a mark, in the writer's own context. Returns its size. */
unsigned int persistent_source_fill_mark(const struct persistent_source *source, void *record,
					 const char *text, size_t length);
/* The room that this needs. */
#define PERSISTENT_MARK_RECORD_SIZE(length)	(ALIGN((length) + 13, 8) + 8)

/* Until this, there is no mark, no probe, no slow- source and no PMU/TERMS/. */
int persistent_source_init(void);
void persistent_source_exit(void);

#endif /* _PERSISTENT_SOURCE_SOURCE_H */
