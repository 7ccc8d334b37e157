/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_DEFINED_STATE_H
#define _PERSISTENT_DEFINED_STATE_H

#include "core/event.h"
#include "defined/role.h"
#include "direct/hit.h"
#include "ring/compact.h"
#include "source/source.h"

struct persistent_definition;
struct persistent_lookout;
struct persistent_scope;
struct persistent_table;

/* Prime, so that sampling does not fall into step with the tick. */
#define PERSISTENT_DEFAULT_FREQ	997

/**
 * struct persistent_rate - for a clock or hardware counter on a machine with nohz_full=
 * @jiffy: that of its last sample
 * @time: if we steer its period: the time of that sample, or 0
 * @count: its value then
 * @excused: when it was last started, or given a shorter period; under the event's lock
 */
struct persistent_rate {
	unsigned long jiffy;
	u64 time;
	u64 count;
	u64 excused;
};

/**
 * struct persistent_rates - looks after an event's steered counters
 * @work: once a second, while any runs
 * @event: its owner
 */
struct persistent_rates {
	struct delayed_work work;
	struct persistent_event *event;
};

/**
 * struct persistent_pace - picks the hits to record, where perf cannot
 * @hits: how many have come since the last record
 * @weight: what they counted for
 * @every: how many make a record
 * @last: for a frequency: the time of the last record
 * @overdue: and the jiffies at which the next is taken regardless
 */
struct persistent_pace {
	local64_t hits;
	local64_t weight;
	u64 every;
	u64 last;
	unsigned long overdue;
};

/**
 * struct persistent_counter - one source on one CPU
 * @ring: where the samples go, or NULL in count mode
 * @source: the source's index
 * @is_trace: its samples have a tracepoint's record
 * @tap: the whole
 * @lookout: is told of each stored sample, or is NULL
 * @fill_sample: perf's own overflow handler
 * @meter: its kernel counter, which is NULL until the CPU has been online, or if @tap is direct
 * @since: if @tap is direct: the CPU's uptime when @meter was last told of its running
 * @runs: and whether it has run since then
 * @spare: one that is about to take that place, or has just left it
 * @pace: used by this CPU's handlers only
 * @rate: for want of the tick
 * @sliced: the kernel counter that was read at the last task switch; only compared
 * @slice_start: its value then
 */
struct persistent_counter {
	struct persistent_compact *ring;
	u16 source;
	bool is_trace;
	struct persistent_tap *tap;
	struct persistent_lookout *lookout;
	perf_overflow_handler_t fill_sample;
	struct persistent_meter meter;
	u64 since;
	bool runs;
	struct perf_event *spare;
	struct persistent_pace pace;
	struct persistent_rate rate;
	const struct perf_event *sliced;
	u64 slice_start;
};

/**
 * struct persistent_tap - one source of an event, on all its CPUs
 * @roles: NULL for a use that it does not have. With none, it has been removed.
 * @scope: the event's, if that is a matter of the current task; else NULL
 * @subject_at: see persistent_scope_subject_at()
 * @paced: the handlers record only some of the hits that they want
 * @interval: and aim at these nanoseconds between two; or 0 for a fixed period
 * @steered: see persistent_rate_is_ours()
 * @event: its owner
 * @source: owned
 * @index: its place in the event, for life
 * @changed: see struct persistent_source_info
 * @is_mark: it is persistent:mark, and has no role and no kernel counter
 * @selects: the handlers decide which hits are wanted, and count them. Never unset.
 * @attached: @hook has been given to @source
 * @hook: for a source that perf does not know
 * @listener: for one that is direct
 * @switches: the tracepoint by which time slices are counted, if that is hooked
 * @of_cpu: NULL for a CPU that the event has not furnished
 *
 * Changes need the event's lock. Handlers read the roles with preemption off.
 */
struct persistent_tap {
	struct persistent_role __rcu *roles[PERSISTENT_NR_USES];
	struct persistent_scope *scope;
	unsigned int subject_at;
	bool paced;
	bool steered;
	u64 interval;
	struct persistent_event *event;
	struct persistent_source *source;
	unsigned int index;
	u64 changed;
	bool is_mark;
	bool selects;
	bool attached;
	struct persistent_hook hook;
	struct persistent_listener listener;
	struct tracepoint *switches;
	struct persistent_counter *of_cpu[];
};

/**
 * struct persistent_defined - the private data of an event that was made from a definition
 * @def: the definition, until the event has been set up
 * @from_user: its pid or cgroup is in the creator's namespaces
 * @period: as in the definition
 * @freq: likewise
 * @callchain: likewise
 * @survive: likewise
 * @disabled: likewise
 * @has_attr: likewise
 * @snapshots: likewise
 * @has_cpus: it named its CPUs
 * @max_stack: the deepest call chain that perf lets us ask for
 * @unwinder: with @callchain: a counter that never runs, through which perf unwinds for direct taps
 * @scope: its pid or cgroup, or NULL
 * @rates: for the taps that are steered
 * @enabled: whether the counters run
 * @furnished: the CPUs that have a ring, if any do, and a counter in every tap
 * @table: behind the event's @sources
 * @taps: one for each of those; changed with the event's count_lock held too
 * @mark: the one for marks, once there has been any
 * @watch: the event's, or that which a change is about to give it
 * @maps_size: what has been charged for its store
 * @maps_extra: and what a change has, beyond that
 * @mirror_size: what has been charged for the copy of that store
 * @lookouts: each furnished CPU's part of it
 *
 * The fields from @enabled on are guarded by the event's lock. The rest are constant.
 */
struct persistent_defined {
	struct persistent_definition *def;
	bool from_user;
	u64 period;
	u64 freq;
	bool callchain;
	bool survive;
	bool disabled;
	bool has_attr;
	unsigned int snapshots;
	bool has_cpus;
	u16 max_stack;
	struct perf_event *unwinder;
	struct persistent_scope *scope;
	struct persistent_rates rates;

	bool enabled;
	struct cpumask furnished;
	struct persistent_table *table;
	struct persistent_tap **taps;
	struct persistent_tap *mark;
	struct persistent_watch *watch;
	u64 maps_size;
	u64 maps_extra;
	u64 mirror_size;
	struct persistent_lookout *lookouts[];
};

static inline struct persistent_defined *defined_of(const struct persistent_event *event)
{
	return event->private;
}

/* NULL in count mode, and for a CPU that is not furnished. The event's lock is held. */
static inline struct persistent_compact *defined_ring(const struct persistent_event *event,
						      unsigned int cpu)
{
	struct persistent_ring *ring = persistent_event_ring(event, cpu);

	return ring ? to_compact(ring) : NULL;
}

/* For the holder of the event's lock, or its last user. */
static inline struct persistent_role *tap_role(const struct persistent_tap *tap,
					       enum persistent_use use)
{
	return rcu_dereference_protected(tap->roles[use], true);
}

static inline struct persistent_role *tap_listed(const struct persistent_tap *tap)
{
	return tap_role(tap, PERSISTENT_RECORDS);
}

/* For anybody. */
static inline bool tap_is_trigger(const struct persistent_tap *tap)
{
	return rcu_access_pointer(tap->roles[PERSISTENT_FREEZES]) ||
	       rcu_access_pointer(tap->roles[PERSISTENT_SNAPS]);
}

static inline bool tap_is_live(const struct persistent_tap *tap)
{
	return tap_listed(tap) || tap_is_trigger(tap);
}

/* Has its tracepoint a probe of ours, in place of kernel counters? */
static inline bool tap_is_direct(const struct persistent_tap *tap)
{
	return tap->source->class;
}

static inline bool source_is_discrete(const struct persistent_source *source)
{
	return persistent_is_discrete(source->attr.type, source->attr.config);
}

static inline bool source_is_trace(const struct persistent_source *source)
{
	return source->attr.type == PERF_TYPE_TRACEPOINT;
}

#define for_each_furnished_cpu(cpu, event)	for_each_cpu(cpu, &defined_of(event)->furnished)

#endif /* _PERSISTENT_DEFINED_STATE_H */
