/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_CORE_EVENT_H
#define _PERSISTENT_CORE_EVENT_H

#include <linux/cpumask.h>
#include <linux/mutex.h>
#include <linux/notifier.h>
#include <linux/perf_event.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/workqueue.h>

#include "core/creator.h"
#include "core/freeze.h"
#include "core/logbook.h"
#include "core/meter.h"
#include "core/notify.h"
#include "core/pauses.h"
#include "uapi/perf_persistent.h"

/* An id is also the device's minor number. */
#define PERSISTENT_MAX_IDS	(MINORMASK + 1)
/* With an estimate for its sysfs files and device node. */
#define PERSISTENT_EVENT_COST	(sizeof(struct persistent_event) + SZ_8K)

struct persistent_event;
struct persistent_files;
struct persistent_layout;
struct persistent_snapshots;
struct persistent_watch;
struct trace_event_call;

/**
 * struct persistent_producer - where an event's records come from
 * @setup: acquire the sources and rings, and set @nr_sources and @rings
 * @cpu_down: optional: perf is about to drop a CPU's counters
 * @resume_cpu: a CPU has come up, and perf has dropped its counters
 * @set_asleep: the machine is about to suspend, or has resumed
 * @set_enabled: start or stop
 * @is_enabled: the true state
 * @clear: forget the records and counts. A snapshot has none.
 * @describe: fill in a source's name, id, cpu and ring, and its attribute
 * @count: add a source's count on a CPU, or on all for -1, to a total; for its
 *	age, see persistent_gauge_now()
 * @peek: what all counters have counted since creation, as far as can be seen
 *	from any context; called with the event's count_lock held
 * @tracepoint: a source's tracepoint, or NULL
 * @layout: the parts of a sample that a ring gave. False if it has no source.
 * @definition: optional: a line that would make the event again, or an empty one.
 *	Returns a string to kvfree(), or NULL when out of memory.
 * @change: optional: do as the words for instances/NAME/change say, or only check them
 * @mark: optional: write a user's text as a record
 * @quiesce: optional: destruction begins, so make no more snapshots
 * @destroy: undo @setup, even one that failed or never ran, and wait for the
 *	writers. The caller frees @rings.
 *
 * @cpu_down, @peek, @layout and @change are called without the event's lock. So
 * are the last two, by when nobody else can reach the event. The rest hold it.
 * A snapshot hears nothing of CPUs or of suspend.
 */
struct persistent_producer {
	int (*setup)(struct persistent_event *event, struct persistent_refusal *why);
	void (*cpu_down)(struct persistent_event *event, unsigned int cpu);
	int (*resume_cpu)(struct persistent_event *event, unsigned int cpu,
			  struct persistent_refusal *why);
	void (*set_asleep)(struct persistent_event *event, bool asleep);
	void (*set_enabled)(struct persistent_event *event, bool enabled);
	bool (*is_enabled)(const struct persistent_event *event);
	void (*clear)(struct persistent_event *event);
	void (*describe)(const struct persistent_event *event, struct persistent_source_info *info,
			 struct perf_event_attr *attr);
	void (*count)(const struct persistent_event *event, unsigned int source, int cpu, u64 since,
		      struct persistent_count *total);
	u64 (*peek)(const struct persistent_event *event);
	struct trace_event_call *(*tracepoint)(const struct persistent_event *event,
					       unsigned int source);
	bool (*layout)(const struct persistent_event *event, unsigned int ring,
		       const struct perf_event_header *sample, struct persistent_layout *layout);
	char *(*definition)(const struct persistent_event *event);
	int (*change)(struct persistent_event *event, const char *text, bool only_try,
		      struct persistent_refusal *why);
	int (*mark)(struct persistent_event *event, const char *text, size_t length,
		    struct persistent_refusal *why);
	void (*quiesce)(struct persistent_event *event);
	void (*destroy)(struct persistent_event *event);
};

/**
 * struct persistent_files_ops - how an event shows in user space
 * @add: make its files, and set @files. The registry's lock is held.
 * @remove: undo @add, even one that failed, and wait for the files' callbacks.
 *	No lock is held.
 * @announce: it has frozen, or has been armed again. The event's lock is held.
 * @announce_snapshot: it has a new one
 */
struct persistent_files_ops {
	int (*add)(struct persistent_event *event);
	void (*remove)(struct persistent_event *event);
	void (*announce)(struct persistent_event *event, bool frozen);
	void (*announce_snapshot)(struct persistent_event *event);
};

/**
 * struct persistent_event_source - what readers need to know of a source; constant
 * @name: as it was written
 * @config: perf_event_attr's config
 * @sample_type: the parts of its samples
 * @format: the format of its records, if that is not in tracefs; else NULL
 * @format_name: the "system:event" that goes with @format
 */
struct persistent_event_source {
	const char *name;
	u64 config;
	u64 sample_type;
	const char *format;
	const char *format_name;
};

/**
 * struct persistent_hold - a reference to an event, other than "detached"
 * @node: in the event's @holds
 * @event: what is held
 * @kind: how, as instances/NAME/holders shows it
 * @module: the name of the kernel code that holds it, or NULL if a process does
 * @user: who took the reference
 */
struct persistent_hold {
	struct list_head node;
	struct persistent_event *event;
	const char *kind;
	const char *module;
	struct persistent_user user;
};

/**
 * struct persistent_event - a named set of sources, and their rings
 * @name: unique, ignoring case
 * @id: the device's minor, and perf's config
 * @origin: what made it
 * @mode: what a full ring does
 * @creator: who made it
 * @parent: for a snapshot, the event that it was taken of; else NULL
 * @created: CLOCK_BOOTTIME at creation
 * @slept: the time spent suspended before that
 * @producer: the code behind the sources
 * @private: the producer's state
 * @clock: the clock of record times
 * @clockid: its name in user space, or -1
 * @cgroup: the path of the only cgroup that it records, or NULL; the producer owns it
 * @pid: or the only process, with its heirs; or 0
 * @nr_sources: how many sources there are; see persistent_event_nr_sources()
 * @sources: NULL if the event is adopted; see persistent_event_source()
 * @buffer_size: bytes in a ring
 * @cpus: where it is meant to record
 * @count_lags: a peek can miss counts that only a proper read collects
 * @watch: keeps the maps of the sampled processes, or is NULL; the producer owns it
 * @snapshots: takes those, or is NULL if there can be none; the producer owns it
 * @nr_rings: slots in @rings
 * @rings: a slot may be empty, be filled later, or be replaced; see persistent_event_ring()
 * @memory: bytes charged to the budget
 * @notify: wakes the readers
 * @freeze: stops it on a trigger
 * @pauses: when it has been stopped or frozen
 * @logbook: describes it, for after a crash
 * @by_name: in the registry
 * @children: its snapshots, oldest first, from their making to their end
 * @sibling: in its parent's list of those
 * @refs: the holds, also on @children, plus one if @detached; 0 while being made or destroyed
 * @holds: a list of struct persistent_hold
 * @detached: listed in "detached"
 * @staged: what @detached will be if the change under way is accepted
 * @changing: in that change's list of events
 * @lock: serializes the producer
 * @count_lock: held to change what the producer's peek reads
 * @count_zero: the peek that stands for a count of 0 since the last clear
 * @hotplug: in the CPU hotplug state's list
 * @sleep: in the suspend notifier chain
 * @resume_work: calls @producer for the CPUs in @stale
 * @online: CPUs on which perf is up
 * @stale: CPUs that have come up since the producer last dealt with them
 * @lost_cpus: CPUs on which recording could not resume
 * @lost_tasks: new tasks that it should have followed, but had no memory for
 * @untracked_waits: waits that a slow- source should have timed, but had no room for
 * @files_ops: what has made its files, or NULL
 * @files: that code's state
 * @has_files: they are all there; see persistent_event_has_files()
 *
 * The fields down to @nr_rings are constant once the event is published, but that a
 * change, under @lock, may add sources, set @buffer_size and @count_lags, and bring
 * a @watch. The registry's lock guards those from @by_name to @changing.
 */
struct persistent_event {
	char name[PERSISTENT_NAME_SIZE];
	u32 id;
	enum persistent_origin origin;
	enum persistent_mode mode;
	struct persistent_creator creator;
	struct persistent_event *parent;
	u64 created;
	u64 slept;
	const struct persistent_producer *producer;
	void *private;
	u64 (*clock)(void);
	clockid_t clockid;
	const char *cgroup;
	pid_t pid;
	unsigned int nr_sources;
	const struct persistent_event_source *sources;
	u64 buffer_size;
	struct cpumask cpus;
	bool count_lags;
	struct persistent_watch *watch;
	struct persistent_snapshots *snapshots;
	unsigned int nr_rings;
	struct persistent_ring __rcu **rings;

	u64 memory;
	struct persistent_notify notify;
	struct persistent_freeze freeze;
	struct persistent_pause_log pauses;
	struct persistent_logbook logbook;

	struct hlist_node by_name;
	struct list_head children;
	struct list_head sibling;
	unsigned int refs;
	struct list_head holds;
	bool detached;
	bool staged;
	struct list_head changing;

	struct mutex lock; /* serializes @producer */
	raw_spinlock_t count_lock;
	u64 count_zero;
	struct hlist_node hotplug;
	struct notifier_block sleep;
	struct work_struct resume_work;
	struct cpumask online;
	struct cpumask stale;
	struct cpumask lost_cpus;
	atomic64_t lost_tasks;
	atomic64_t untracked_waits;

	const struct persistent_files_ops *files_ops;
	struct persistent_files *files;
	bool has_files;
};

/*
 * A ring, or NULL. A resize replaces compact ones, so for those hold the event's
 * lock or RCU's, or else use persistent_ring_get().
 */
static inline struct persistent_ring *persistent_event_ring(const struct persistent_event *event,
							    unsigned int index)
{
	return rcu_dereference_check(event->rings[index],
				     lockdep_is_held(&event->lock) ||
				     event->origin == PERSISTENT_ORIGIN_PROCESS);
}

/* It only grows. */
static inline unsigned int persistent_event_nr_sources(const struct persistent_event *event)
{
	/* Pairs with persistent_table_append(). */
	return smp_load_acquire(&event->nr_sources);
}

/* @index is below that, or comes from a record. The result lasts as long as the event. */
static inline const struct persistent_event_source *
persistent_event_source(const struct persistent_event *event, unsigned int index)
{
	/* Pairs with persistent_table_commit(). */
	return &smp_load_acquire(&event->sources)[index];
}

/* A boot event can record, and freeze, before it has any. */
static inline bool persistent_event_has_files(const struct persistent_event *event)
{
	/* Pairs with the registry's add_files(). */
	return smp_load_acquire(&event->has_files);
}

/* The time that the machine has spent suspended since boot. */
static inline u64 persistent_time_slept(void)
{
	return ktime_to_ns(ktime_mono_to_any(0, TK_OFFS_BOOT));
}

/* What frozen_by shows for a cause's source. */
static inline const char *persistent_cause_name(const struct persistent_event *event,
						unsigned int source)
{
	return source == PERSISTENT_BY_HAND ? "manual" :
					      persistent_event_source(event, source)->name;
}

struct persistent_event *persistent_event_alloc(const char *name, enum persistent_origin origin,
						const struct persistent_producer *producer,
						void *private);
int persistent_event_setup(struct persistent_event *event, struct persistent_refusal *why);
void persistent_event_teardown(struct persistent_event *event);
void persistent_event_free(struct persistent_event *event);

void persistent_event_set_enabled(struct persistent_event *event, bool enabled);
bool persistent_event_is_enabled(struct persistent_event *event);
void persistent_event_clear(struct persistent_event *event);
int persistent_event_change(struct persistent_event *event, const char *text, bool only_try,
			    struct persistent_refusal *why);
int persistent_event_mark(struct persistent_event *event, const char *text, size_t length,
			  struct persistent_refusal *why);
int persistent_event_check_rings(const struct persistent_event *event, const char *verb,
				 struct persistent_refusal *why);
int persistent_event_freeze(struct persistent_event *event, struct persistent_refusal *why);
u64 persistent_event_count(struct persistent_event *event, u64 *zero);

#endif /* _PERSISTENT_CORE_EVENT_H */
