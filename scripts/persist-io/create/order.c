// SPDX-License-Identifier: GPL-2.0
/* What create and change share: skipping the sources that may be skipped, and the remedies. */
#include <errno.h>

#include "base/suggest.h"
#include "create/define.h"
#include "create/globs.h"
#include "create/order.h"
#include "create/remedy.h"
#include "definition/duration.h"
#include "definition/names.h"
#include "definition/probe.h"

static unsigned int rank(const struct mention *source)
{
	return is_set(source->name) ? 2 : is_glob(source->name);
}

static void no_match(const char *glob, void *context)
{
	struct buf letters = {};

	(void)context;
	for (const char *c = glob; *c; c++)
		if (*c != '*' && *c != '?')
			buf_char(&letters, *c);
	die("no tracepoint matches '%s'; %s", glob,
	    suggest(buf_string(&letters), known_tracepoints()) ?:
	    "a glob covers the whole SYSTEM:EVENT, as in 'sched:*'");
}

static void need_members(struct sets *sets, const struct definition *def)
{
	const char *empty = sets_next_empty(sets, def);

	if (empty)
		die("%s: " EMPTY_SET, empty);
}

static bool has_other_source(const struct definition *def, const char *name)
{
	for (size_t i = 0; i < def->nr_mentions; i++)
		if (!def->mentions[i].trigger && strcmp(def->mentions[i].name, name))
			return true;
	return false;
}

/* The kernel lets perf sample all but a few tracepoints. A glob should not fail over those. */
static bool may_skip(const struct refusal *why, const struct definition *def)
{
	const struct mention *source = definition_find_source(def, why->word);

	return is_absence(why, def) &&
	       (source->set ||
		(source->matched && why->error != ENOENT && has_other_source(def, why->word)));
}

static const char *remedy_for_word(const struct refusal *why, const struct order *order)
{
	const struct definition *def = order->def;
	const struct mention *source = definition_find_source(def, why->word);
	const enum key key = key_of(why->word);
	const char *name = source_of_word(why->word);

	/* Those causes say all there is to say. */
	if (*why->excerpt || is_probe(name) || is_breakpoint(name) || is_wait(name) ||
	    (is_pmu_event(name) && why->error != ENOENT))
		return NULL;
	if (use_of(why->word) != USE_RECORD)
		return trigger_remedy(name);
	if ((source && source->set) || (key != NR_KEYS && def->from_set[key]))
		return "it comes from a set; see " LOCAL_SETS;
	if (source || why->error == ENOENT)
		return source_remedy(why->word);
	return xasprintf("see 'persist-ctl %s --help'", order->verb);
}

static const char *remedy_for(const struct refusal *why, const struct order *order)
{
	const struct definition *def = order->def;
	const bool is_new = !strcmp(order->verb, "create");
	const char *remedy = is_new ? new_event_remedy(why, def->name) : common_remedy(why->error);

	if (remedy)
		return remedy;
	switch (why->error) {
	case ENOENT:
	case EINVAL:
		return remedy_for_word(why, order);
	case ENOMEM:
		if (def->given[KEY_SNAPSHOT_ON] || def->given[KEY_SNAPSHOTS])
			return "each snapshot takes as much as the rings; use a smaller --size or fewer --snapshots"
			       OR_MORE_MEMORY;
		return "use a smaller --size or fewer CPUs" OR_MORE_MEMORY;
	case E2BIG:
		return strstr(why->cause, "filter") || *why->excerpt ? NULL :
		       "spread the sources over several events";
	case ENODEV:
		return "for a profile use cpu-clock, which needs no hardware counters";
	case EOPNOTSUPP:
		if (!is_new || strchr(why->cause, ';') || is_probe(why->word))
			return NULL;
		return "try --mode count, or another source";
	case EBUSY:
		if (key_of(why->word) == KEY_SIZE)
			return "dump it and clear it first";
		return "something else has the counter to itself; stop that, and try again";
	default:
		return NULL;
	}
}

void order_expand(struct order *order)
{
	order->how = (struct expansion){
		.sets = { .place = "" },
		.rank = rank,
		.no_match = no_match,
	};
	expand(order->def, &order->how);
	need_members(&order->how.sets, order->def);
}

void order_carry_out(struct order *order, void (*work)(void *context), void *context)
{
	struct definition *def = order->def;
	struct refusal why;

	while (!attempt(work, context, &why)) {
		if (!may_skip(&why, def))
			die_refused(order->verb, def->name, &why, remedy_for(&why, order));
		note("skipping %s: %s", why.word, why.cause);
		drop_source(def, why.word);
		need_members(&order->how.sets, def);
	}
}
