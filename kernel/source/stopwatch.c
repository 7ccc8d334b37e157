// SPDX-License-Identifier: GPL-2.0
/*
 * What the sources that time waits have in common: probes of our own at a wait's
 * two ends, and a record for one that has taken too long.
 *
 * They go on timing while the event is stopped. So a duration is never that of
 * a pause in the recording.
 */
#include "lib/error.h"
#include "lib/tracepoint.h"
#include "source/stopwatch.h"

/* @record lacks only its common fields. Not inlined, so that a call chain starts in the probe. */
noinline void persistent_stopwatch_hit(struct persistent_stopwatch *watch,
				       struct persistent_wait_record *record)
{
	const struct persistent_field *last = &watch->kind->fields[watch->kind->nr_fields - 1];
	struct pt_regs regs = {};

	/* A rename may have raced with the copy. */
	record->comm[sizeof(record->comm) - 1] = '\0';
	/* Newer kernels run the probes of system calls with it on. */
	preempt_disable();
	perf_fetch_caller_regs(&regs);
	watch->hook->hit(watch->hook, &regs, record,
			 persistent_format_seal(watch->id, record, last->offset + last->size));
	preempt_enable();
}

int persistent_stopwatch_attach(struct persistent_source *source, struct persistent_hook *hook,
				struct persistent_refusal *why)
{
	struct persistent_stopwatch *watch = source->private;
	const struct persistent_stopwatch_kind *kind = watch->kind;
	unsigned int i;

	watch->hook = hook;
	if (persistent_waits_alloc(&watch->waits))
		return persistent_refuse_nomem(why, source->word);
	for (i = 0; i < ARRAY_SIZE(kind->probes) && kind->probes[i].probe; i++) {
		struct tracepoint *hooked;

		hooked = persistent_tracepoint_hook(kind->probes[i].tracepoint,
						    kind->probes[i].probe, watch, source->word,
						    why);
		if (IS_ERR(hooked)) {
			persistent_stopwatch_detach(source);
			return PTR_ERR(hooked);
		}
		watch->hooked[i] = hooked;
	}
	return 0;
}

void persistent_stopwatch_detach(struct persistent_source *source)
{
	struct persistent_stopwatch *watch = source->private;
	unsigned int i;

	for (i = ARRAY_SIZE(watch->hooked); i--;) {
		if (watch->hooked[i])
			persistent_tracepoint_unhook(watch->hooked[i], watch->kind->probes[i].probe,
						     watch);
		watch->hooked[i] = NULL;
	}
	kvfree(watch->waits.keys);
}
