/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_ADOPTED_MEMBERS_H
#define _PERSISTENT_ADOPTED_MEMBERS_H

#include "adopted/quota.h"
#include "core/event.h"

struct persistent_heirs;

/**
 * struct persistent_member - one descriptor from perf_event_open()
 * @file: holds it
 * @own: counts with the perf event behind @file
 * @standin: counts with the kernel counter that took over after hotplug
 * @name: what to call it
 * @cpu: the CPU that it was bound to at adoption, or -1
 * @ring: the slot of its ring, or -1
 * @claimed: no other persistent event can adopt it
 * @alone: it was in no group, which hotplug would have broken up
 * @leads: it was in no group, or the first of one
 * @inherits: it follows a task, and was opened to follow new ones too
 * @only_threads: but not new processes
 * @wanted: whether it should run, for as long as perf cannot tell: from its
 *	CPU's going down until it has been revived
 * @revived: since its CPU came back, its own state has been brought into line with @wanted
 * @rested: it was stopped for a suspend
 */
struct persistent_member {
	struct file *file;
	struct persistent_meter own;
	struct persistent_meter standin;
	char *name;
	int cpu;
	int ring;
	bool claimed;
	bool alone;
	bool leads;
	bool inherits;
	bool only_threads;
	bool wanted;
	bool revived;
	bool rested;
};

/**
 * struct persistent_ring_key - how to find the source of a ring's sample
 * @id_word: which word of a sample is its id; -1 if all have one layout
 * @first: the ring's first member that takes samples, or NULL
 */
struct persistent_ring_key {
	int id_word;
	const struct persistent_member *first;
};

/**
 * struct persistent_adopted - an adopted event's private data
 * @keep: the adopter says that the rings keep their oldest records
 * @keys: one for each ring
 * @quotas: likewise
 * @heirs: keeps count of inherited events, or is NULL
 * @by_id: the members, sorted by their perf ids
 * @nr: how many members have a file
 * @members: in the order that they were given
 *
 * It is filled in before the event is added, except for @keys, @quotas, @heirs
 * and the members' rings. Later changes to a member need the event's lock, except
 * to @wanted and @revived.
 */
struct persistent_adopted {
	bool keep;
	struct persistent_ring_key *keys;
	struct persistent_quota *quotas;
	struct persistent_heirs *heirs;
	struct persistent_member **by_id;
	unsigned int nr;
	struct persistent_member members[];
};

/* Is it there only for its side-band records? */
static inline bool persistent_is_dummy(const struct perf_event *perf)
{
	return perf_event_type(perf) == PERF_TYPE_SOFTWARE &&
	       perf->attr.config == PERF_COUNT_SW_DUMMY;
}

/* Has hotplug taken this CPU-wide event out of service for good? */
static inline bool persistent_is_dead(const struct perf_event *perf)
{
	return !perf->hw.target && !(READ_ONCE(perf->attach_state) & PERF_ATTACH_CONTEXT);
}

struct persistent_adopted *persistent_adopted_take(const struct persistent_adopt *arg,
						   const char *name,
						   struct persistent_refusal *why);
void persistent_adopted_put(struct persistent_adopted *adopted);
struct persistent_member *persistent_adopted_find(const struct persistent_adopted *adopted,
						  u64 id);

#endif /* _PERSISTENT_ADOPTED_MEMBERS_H */
