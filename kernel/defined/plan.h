/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_DEFINED_PLAN_H
#define _PERSISTENT_DEFINED_PLAN_H

#include "defined/definition.h"
#include "defined/state.h"

/**
 * struct persistent_step - what a change does to one source
 * @tap: the source's, or NULL until a new one has been made
 * @mention: what the change says of it, besides removals; or NULL
 * @keeps_listed: its role as a source stays as it is
 * @keeps_trigger: and that as a trigger
 * @selects: see struct persistent_tap
 * @listed: the role that takes the place of one that is not kept, or NULL. After
 *	the commit, the one that it has replaced.
 * @trigger: likewise
 */
struct persistent_step {
	struct persistent_tap *tap;
	struct persistent_mention *mention;
	bool keeps_listed;
	bool keeps_trigger;
	bool selects;
	struct persistent_role *listed;
	struct persistent_role *trigger;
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

/* Will its source be recorded, or be a trigger? */
static inline bool step_lives(const struct persistent_step *step)
{
	return step->mention || (step->keeps_listed && tap_listed(step->tap)) ||
	       (step->keeps_trigger && tap_trigger(step->tap));
}

struct persistent_plan *persistent_plan_make(const struct persistent_event *event,
					     struct persistent_definition *def,
					     struct persistent_refusal *why);

#endif /* _PERSISTENT_DEFINED_PLAN_H */
