/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_DEFINED_PLAN_H
#define _PERSISTENT_DEFINED_PLAN_H

#include "defined/definition.h"
#include "defined/state.h"

/**
 * struct persistent_step - what a change does to one source
 * @tap: the source's, or NULL until a new one has been made
 * @mention: what the change says of it, besides removals; or NULL
 * @replaces: for each use: its role does not stay as it is
 * @selects: see struct persistent_tap
 * @roles: those that take the places, or NULL. After the commit, those that they
 *	have replaced.
 */
struct persistent_step {
	struct persistent_tap *tap;
	struct persistent_mention *mention;
	bool replaces[PERSISTENT_NR_USES];
	bool selects;
	struct persistent_role *roles[PERSISTENT_NR_USES];
};

/* A step for each source that the event has or will have, by index. */
struct persistent_plan {
	unsigned int nr_steps;
	struct persistent_step steps[];
};

static inline const struct persistent_source *step_source(const struct persistent_step *step)
{
	return step->tap ? step->tap->source : step->mention->source;
}

static inline bool step_will_have(const struct persistent_step *step, enum persistent_use use)
{
	if (step->mention && step->mention->given[use])
		return true;
	return step->tap && !step->replaces[use] && tap_role(step->tap, use);
}

/* Will its source be recorded, or be a trigger? */
static inline bool step_lives(const struct persistent_step *step)
{
	enum persistent_use use;

	for_each_use(use)
		if (step_will_have(step, use))
			return true;
	return false;
}

struct persistent_plan *persistent_plan_make(const struct persistent_event *event,
					     struct persistent_definition *def,
					     struct persistent_refusal *why);

#endif /* _PERSISTENT_DEFINED_PLAN_H */
