// SPDX-License-Identifier: GPL-2.0
/*
 * Giving an event sources, taking them away and resizing it, whole or not at
 * all. A new event gets its first sources this way too.
 *
 * All that can fail comes first, and leaves the event recording as it was. The
 * commit trades the new for the old, and the last stage frees whichever is left.
 */
#include <linux/slab.h>

#include "core/budget.h"
#include "core/resize.h"
#include "defined/change.h"
#include "defined/counter.h"
#include "defined/furnish.h"
#include "defined/plan.h"
#include "defined/role.h"
#include "defined/slices.h"
#include "defined/table.h"
#include "defined/tap.h"
#include "lib/error.h"
#include "snapshot/places.h"

/**
 * struct change - one that is under way
 * @event: what changes; its lock is held
 * @def: what was asked
 * @why: the refusal
 * @plan: what that comes to
 * @nr_old: how many sources the event had
 * @taps_cost: what has been charged for new taps
 * @maps_size: the store of process maps that the event is to have, or 0 for none
 * @reserves: it is to have the memory for its snapshots at all times
 * @table: a larger list of sources, or NULL
 * @resize: the new rings, or NULL
 */
struct change {
	struct persistent_event *event;
	struct persistent_definition *def;
	struct persistent_refusal *why;
	struct persistent_plan *plan;
	unsigned int nr_old;
	u64 taps_cost;
	u64 maps_size;
	bool reserves;
	struct persistent_table *table;
	struct persistent_resize *resize;
};

#define for_each_step(step, change) \
	for (step = (change)->plan->steps; \
	     step < (change)->plan->steps + (change)->plan->nr_steps; step++)

static bool is_touched(const struct persistent_step *step)
{
	return memchr_inv(step->replaces, 0, sizeof(step->replaces));
}

static int prepare_room(struct change *change)
{
	struct persistent_event *event = change->event;
	const struct persistent_defined *defined = defined_of(event);
	unsigned int nr_cpus = cpumask_weight(&defined->furnished);
	u64 size = change->def->size ?: event->buffer_size, cost = 0;
	const char *word = change->def->size_word;
	bool needs_maps = defined->watch;
	struct persistent_step *step;
	int err;

	for_each_step(step, change) {
		if (step->tap)
			continue;
		cost += persistent_tap_cost(step_source(step), nr_cpus);
		needs_maps |= persistent_needs_maps(event, step_source(step));
	}
	err = cost ? persistent_budget_charge(event, cost, word, change->why) : 0;
	if (err)
		return err;
	change->taps_cost = cost;

	if (needs_maps) {
		change->maps_size = persistent_maps_size(size, nr_cpus);
		err = persistent_maps_prepare(event, change->maps_size, word, change->why);
		if (err)
			return err;
	}
	change->table = persistent_table_prepare(event, change->plan->nr_steps, word, change->why);
	if (IS_ERR(change->table) || size == event->buffer_size)
		return PTR_ERR_OR_ZERO(change->table);
	change->resize = persistent_resize_prepare(event, size, word, change->why);
	return PTR_ERR_OR_ZERO(change->resize);
}

static int prepare_places(struct change *change)
{
	struct persistent_event *event = change->event;
	struct persistent_step *step;

	change->reserves = defined_of(event)->snapshots;
	for_each_step(step, change)
		change->reserves |= step_will_have(step, PERSISTENT_SNAPS);
	if (!change->reserves)
		return 0;
	return persistent_places_prepare(event->snapshots, change->def->size ?: event->buffer_size,
					 change->maps_size, change->def->size_word, change->why);
}

static int make_role(struct change *change, const struct persistent_tap *tap, const char *word,
		     const struct persistent_clause *leading, const struct persistent_clause *own,
		     struct persistent_role **made)
{
	struct persistent_fields fields = tap->source->fields;
	struct persistent_role *role;
	int err;

	fields.call = persistent_tap_tracepoint(tap);
	role = persistent_role_make(word, tap->source->name, leading, own, &fields, change->why);
	if (IS_ERR(role))
		return PTR_ERR(role);
	err = persistent_budget_charge(change->event, role->cost, tap->source->word, change->why);
	if (err)
		persistent_role_free(role);
	else
		*made = role;
	return err;
}

static int make_roles(struct change *change, struct persistent_step *step)
{
	const struct persistent_mention *mention = step->mention;
	enum persistent_use use;
	int err = 0;

	if (mention->given[PERSISTENT_RECORDS])
		err = make_role(change, step->tap, "", change->def->filters,
				mention->filters[PERSISTENT_RECORDS],
				&step->roles[PERSISTENT_RECORDS]);
	for_each_trigger_use(use)
		if (!err && mention->given[use])
			err = make_role(change, step->tap, mention->given[use], NULL,
					mention->filters[use], &step->roles[use]);
	return err;
}

/* The fields of a tracepoint that was given by number are known only to its counters. */
static bool has_fields(const struct persistent_source *source)
{
	return !source_is_trace(source) || source->fields.call || source->format;
}

/* Has its tracepoint a check of its own, which may refuse perf? */
static bool may_refuse(const struct persistent_source *source)
{
	return source->fields.call && source->fields.call->perf_perm;
}

static int prepare_taps(struct change *change, bool those_that_may_refuse)
{
	struct persistent_step *step;
	int err;

	for_each_step(step, change) {
		if (!step->mention || may_refuse(step->tap->source) != those_that_may_refuse)
			continue;
		err = persistent_tap_prepare(step->tap, step->selects, change->why);
		if (!err && !has_fields(step->tap->source))
			err = make_roles(change, step);
		if (err)
			return err;
		cond_resched();
	}
	return 0;
}

static int prepare_steps(struct change *change)
{
	struct persistent_step *step;
	int err;

	/* Filters first: a mistake in one should not cost hundreds of counters. */
	for_each_step(step, change) {
		if (!step->tap) {
			step->tap = persistent_tap_alloc(change->event, step->mention->source,
							 step - change->plan->steps);
			if (!step->tap)
				return persistent_refuse_nomem(change->why, step->mention->word);
			step->mention->source = NULL;
		}
		err = step->mention && has_fields(step->tap->source) ? make_roles(change, step) : 0;
		if (err)
			return err;
		cond_resched();
	}
	/* Nor should the one tracepoint in "*:*" that refuses. */
	return prepare_taps(change, true) ?: prepare_taps(change, false);
}

/* A new event has its description written as a last step, which may refuse it. */
static int prepare_logbook(struct change *change)
{
	struct persistent_step *step;
	size_t size = 0;

	if (!change->nr_old || !change->event->logbook.survives)
		return 0;
	for_each_step(step, change) {
		const struct persistent_tap *tap = step->tap;

		if (tap->index >= change->nr_old)
			size += persistent_logbook_source_size(tap->source->format,
							       persistent_tap_tracepoint(tap));
	}
	return size ? persistent_logbook_make_room(change->event, size, change->def->size_word,
						   change->why) : 0;
}

/* The old rings pass on what they are given until persistent_resize_finish(). */
static void follow_rings(struct change *change)
{
	struct persistent_step *step;
	unsigned int cpu;

	for_each_step(step, change)
		for_each_furnished_cpu(cpu, change->event)
			/* A handler on another CPU finds the ring whole. */
			smp_store_release(&step->tap->of_cpu[cpu]->ring,
					  defined_ring(change->event, cpu));
}

static void commit_step(struct persistent_step *step)
{
	struct persistent_tap *tap = step->tap;
	enum persistent_use use;
	unsigned int cpu;

	if (!step_lives(step))
		persistent_tap_shut(tap);
	/* What has been counted so far goes by the old filter. */
	for_each_furnished_cpu(cpu, tap->event)
		persistent_slices_settle(tap, cpu);

	if (step->roles[PERSISTENT_FREEZES])
		WRITE_ONCE(tap->event->freeze.has_trigger, true);
	for_each_use(use)
		if (step->replaces[use])
			step->roles[use] = rcu_replace_pointer(tap->roles[use], step->roles[use],
							       true);

	if (step->mention)
		persistent_tap_commit(tap, step->selects);
}

static void commit(struct change *change)
{
	struct persistent_event *event = change->event;
	struct persistent_step *step;

	if (change->resize)
		follow_rings(change);
	if (change->maps_size)
		persistent_maps_commit(event, change->maps_size);
	persistent_table_commit(event, change->table);
	change->table = NULL;
	change->taps_cost = 0;
	if (event->snapshots) {
		event->snapshots->reserved = change->reserves;
		event->snapshots->maps_size = change->maps_size;
	}

	for_each_step(step, change) {
		if (step - change->plan->steps >= change->nr_old) {
			persistent_table_append(step->tap);
			if (!source_is_discrete(step->tap->source))
				WRITE_ONCE(event->count_lags, true);
		}
		if (is_touched(step))
			commit_step(step);
		if (change->nr_old && step->replaces[PERSISTENT_RECORDS])
			step->tap->changed = event->clock();
		cond_resched();
	}
}

static void free_role(struct persistent_event *event, struct persistent_role *role)
{
	if (role)
		persistent_budget_refund(event, role->cost);
	persistent_role_free(role);
}

/* After the commit this frees what was replaced, and otherwise what was prepared. */
static void finish(struct change *change, bool committed)
{
	struct persistent_event *event = change->event;
	struct persistent_step *step;
	enum persistent_use use;

	/* A new event has replaced nothing, and must not wait for a grace period. */
	if (!committed || change->nr_old) {
		persistent_counters_begin_release();
		for_each_step(step, change) {
			if (step->tap && is_touched(step))
				persistent_tap_tidy(step->tap);
			cond_resched();
		}
		persistent_counters_end_release();
	}

	for_each_step(step, change) {
		for_each_use(use)
			free_role(event, step->roles[use]);
		if (!committed && step->tap && step->tap->index >= change->nr_old)
			persistent_tap_free(step->tap);
	}
	if (!IS_ERR_OR_NULL(change->resize))
		persistent_resize_finish(change->resize);
	persistent_table_discard(event, change->table);
	persistent_maps_discard(event);
	if (event->snapshots)
		persistent_places_tidy(event->snapshots);
	persistent_budget_refund(event, change->taps_cost);
}

/* Takes from @def the sources that it keeps. With @only_try, it keeps none and changes nothing. */
int persistent_change_apply(struct persistent_event *event, struct persistent_definition *def,
			    bool only_try, struct persistent_refusal *why)
{
	struct change change = {
		.event = event,
		.def = def,
		.why = why,
		.nr_old = event->nr_sources,
	};
	int err;

	lockdep_assert_held(&event->lock);
	change.plan = persistent_plan_make(event, def, why);
	if (IS_ERR(change.plan))
		return PTR_ERR(change.plan);

	err = prepare_room(&change) ?: prepare_places(&change) ?: prepare_steps(&change) ?:
	      prepare_logbook(&change);
	if (!err && !only_try && change.resize)
		err = persistent_resize_commit(change.resize, why);
	if (!err && !only_try)
		commit(&change);
	finish(&change, !err && !only_try);
	kvfree(change.plan);
	return err;
}
