// SPDX-License-Identifier: GPL-2.0
/*
 * Matching the words of a change to an event's sources, and refusing what
 * cannot be. Nothing here touches the event.
 */
#include <linux/slab.h>
#include <linux/tick.h>

#include "defined/plan.h"
#include "defined/role.h"
#include "defined/scope.h"
#include "lib/error.h"
#include "pmu/pmu.h"
#include "snapshot/take.h"

static struct persistent_step *find_spelling(struct persistent_plan *plan, const char *text,
					     enum persistent_use use)
{
	struct persistent_step *step;

	for (step = plan->steps; step < plan->steps + plan->nr_steps; step++)
		if (tap_role(step->tap, use) && (!strcmp(step->tap->source->word, text) ||
						 !strcmp(step->tap->source->name, text)))
			return step;
	return NULL;
}

/* cs is context-switches. A probe has one name only, and to resolve it would be to make it. */
static struct persistent_step *find_meaning(struct persistent_plan *plan, const char *text,
					    enum persistent_use use)
{
	struct persistent_step *step, *found = NULL;
	struct persistent_refusal ignored;
	struct persistent_source *source;

	if (strstr(text, "probe:"))
		return NULL;
	source = use == PERSISTENT_RECORDS ? persistent_source_get(text, text, &ignored) :
					     persistent_trigger_get(text, text, &ignored);
	if (IS_ERR(source))
		return source == ERR_PTR(-ENOMEM) ? ERR_CAST(source) : NULL;
	for (step = plan->steps; step < plan->steps + plan->nr_steps; step++)
		if (tap_role(step->tap, use) && persistent_source_same(step->tap->source, source))
			found = step;
	persistent_source_put(source);
	return found;
}

static int plan_removal(struct persistent_plan *plan, const char *word,
			struct persistent_refusal *why)
{
	enum persistent_use use = persistent_use_of(word + 1), other;
	const char *text = word + 1 + strlen(persistent_use_prefixes[use]);
	struct persistent_step *step;

	step = find_spelling(plan, text, use) ?: find_meaning(plan, text, use);
	if (IS_ERR(step))
		return persistent_refuse_nomem(why, word);
	if (step) {
		step->replaces[use] = true;
		return 0;
	}
	for_each_trigger_use(other)
		if (find_spelling(plan, text, other))
			return persistent_refuse(why, -ENOENT, word,
						 "the event has that only as a trigger, which is !%s",
						 persistent_use_prefixes[other]);
	return persistent_refuse(why, -ENOENT, word, "the event has no such %s",
				 use == PERSISTENT_RECORDS ? "source" : "trigger");
}

/* The step that @source belongs in, or NULL for a new one. Removals have been planned. */
static struct persistent_step *find_place(struct persistent_plan *plan, unsigned int nr_old,
					  const struct persistent_source *source)
{
	struct persistent_step *step, *vacant = NULL;

	for (step = plan->steps; step < plan->steps + nr_old; step++) {
		const struct persistent_source *own = step->tap->source;

		if (step->tap->is_mark || !persistent_source_same(own, source))
			continue;
		if (step_lives(step) || !own->is_probe)
			return step;
		/* A path may name another file by now, and other arguments make another format. */
		if (!own->in_user_space && !strcmp(own->word, source->word))
			vacant = step;
	}
	return vacant;
}

static int plan_mention(struct persistent_plan *plan, const struct persistent_event *event,
			struct persistent_mention *mention, struct persistent_refusal *why)
{
	const struct persistent_source *source = mention->source;
	struct persistent_step *step = find_place(plan, event->nr_sources, source);
	const char *trigger = persistent_mention_trigger(mention);
	const char *snaps = mention->given[PERSISTENT_SNAPS];
	enum persistent_use use;

	if (step && !persistent_source_covers(step->tap->source, source))
		return persistent_refuse(why, -EINVAL, mention->word,
					 "the event has that probe with other arguments or another offset; remove it in the same change");
	/* Other processes have been rid of its breakpoint, and only a new probe puts that back. */
	if (step && source->in_user_space && event->pid && trigger && !tap_is_trigger(step->tap))
		return persistent_refuse(why, -EINVAL, trigger,
					 "with pid=, a uprobe becomes a trigger only if the same change removes it and adds it again");
	if (trigger && event->mode == PERSISTENT_MODE_COUNT)
		return persistent_refuse(why, -EINVAL, trigger, "mode=count takes no samples");
	if (snaps && persistent_snapshots_check_name(event->name, snaps, why))
		return -EINVAL;
	if (!step && plan->nr_steps - !!defined_of(event)->mark >= PERSISTENT_MAX_SOURCES)
		return persistent_refuse(why, -E2BIG, mention->word,
					 "an event has at most %d sources, with those that it once had",
					 PERSISTENT_MAX_SOURCES);

	step = step ?: &plan->steps[plan->nr_steps++];
	step->mention = mention;
	for_each_use(use)
		step->replaces[use] |= !!mention->given[use];
	return 0;
}

/* Is there more to decide about a hit than perf can? */
static bool must_select(const struct persistent_event *event,
			const struct persistent_definition *def,
			const struct persistent_step *step)
{
	const struct persistent_defined *defined = defined_of(event);
	const struct persistent_mention *mention = step->mention;
	const struct persistent_source *source = step_source(step);

	if ((step->tap && step->tap->selects) || defined->scope || source->ops->attach)
		return true;
	/* perf's period is of what the hits count for, and can make many records of one. */
	if (source_is_trace(source) && (defined->freq || defined->period > 1))
		return true;
	/* A frequency of perf's would keep the tick running on every CPU; see defined/rate.c. */
	if (source_is_discrete(source) && defined->freq && tick_nohz_full_enabled())
		return true;
	return persistent_mention_trigger(mention) || mention->filters[PERSISTENT_RECORDS] ||
	       def->filters;
}

static int check_source(const struct persistent_event *event, const struct persistent_step *step,
			struct persistent_refusal *why)
{
	const struct persistent_scope *scope = defined_of(event)->scope;
	const struct persistent_source *source = step_source(step);
	u32 type = source->attr.type;

	if (persistent_pmu_is_type(type))
		return persistent_refuse(why, -EINVAL, source->word,
					 "a persistent event cannot be a source");
	if (source->is_shared && step->selects)
		return persistent_refuse(why, -EOPNOTSUPP, source->word,
					 "the PMU serves several CPUs at once, so it takes no filter, cgroup or pid");
	/* It would keep a scarce register on every CPU, and an address is one process's. */
	if (scope && persistent_scope_pid(scope) && type != PERF_TYPE_TRACEPOINT &&
	    type != PERF_TYPE_SOFTWARE)
		return persistent_refuse(why, -EOPNOTSUPP, source->word,
					 "pid= takes no hardware event or breakpoint; 'persist-ctl create -p' can adopt one");
	if ((event->buffer_size || step->selects) && !perf_can_take_samples(type))
		return persistent_refuse(why, -EOPNOTSUPP, source->word,
					 "this machine cannot sample a breakpoint made in the kernel; it takes mode=count, with no filter or cgroup");
	return 0;
}

static int fill(struct persistent_plan *plan, const struct persistent_event *event,
		struct persistent_definition *def, struct persistent_refusal *why)
{
	struct persistent_step *step;
	bool lives = false;
	unsigned int i;
	int err = 0;

	for (i = 0; !err && i < def->nr_removals; i++) {
		err = plan_removal(plan, def->removals[i], why);
		cond_resched();
	}
	for (i = 0; !err && i < def->nr_mentions; i++) {
		err = plan_mention(plan, event, &def->mentions[i], why);
		cond_resched();
	}
	for (step = plan->steps; !err && step < plan->steps + plan->nr_steps; step++) {
		lives |= step_lives(step);
		if (!step->mention)
			continue;
		step->selects = must_select(event, def, step);
		err = check_source(event, step, why);
	}
	if (!err && !lives)
		return persistent_refuse(why, -EINVAL, def->removals[def->nr_removals - 1],
					 "the event would have no source left; release it instead");
	if (!err && def->size && event->mode == PERSISTENT_MODE_COUNT)
		return persistent_refuse(why, -EINVAL, def->size_word, "mode=count has no rings");
	return err;
}

/* Returns an ERR_PTR(), or a plan to kvfree(). It holds for as long as the event's lock does. */
struct persistent_plan *persistent_plan_make(const struct persistent_event *event,
					     struct persistent_definition *def,
					     struct persistent_refusal *why)
{
	struct persistent_plan *plan;
	unsigned int i;
	int err;

	lockdep_assert_held(&event->lock);
	plan = kvzalloc(struct_size(plan, steps, event->nr_sources + def->nr_mentions), GFP_KERNEL);
	if (!plan)
		return ERR_PTR(persistent_refuse_nomem(why, event->name));
	plan->nr_steps = event->nr_sources;
	for (i = 0; i < event->nr_sources; i++)
		plan->steps[i].tap = defined_of(event)->taps[i];
	err = fill(plan, event, def, why);
	if (!err)
		return plan;
	kvfree(plan);
	return ERR_PTR(err);
}
