// SPDX-License-Identifier: GPL-2.0
/* The work of 'persist-ctl create': pick a producer, and skip the sources that may be skipped. */
#include <errno.h>

#include "base/suggest.h"
#include "create/create.h"
#include "create/define.h"
#include "create/expand.h"
#include "create/globs.h"
#include "create/open.h"
#include "create/remedy.h"
#include "definition/names.h"
#include "module/request.h"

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

static void produce(void *context)
{
	struct definition *def = context;

	definition_settle(def);
	if (definition_needs_perf(def))
		open_event(def);
	else
		define_event(def, def->name);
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

static const char *remedy_for_word(const struct refusal *why, const struct definition *def)
{
	const struct mention *source = definition_find_source(def, why->word);
	const enum key key = key_of(why->word);

	if (key == KEY_FREEZE_ON)
		return trigger_remedy(word_value(why->word));
	if ((source && source->set) || (key != NR_KEYS && def->from_set[key]))
		return "it comes from a set; see " LOCAL_SETS;
	if (source || why->error == ENOENT)
		return source_remedy(why->word);
	return "see 'persist-ctl create --help'";
}

static const char *remedy_for(const struct refusal *why, const struct definition *def)
{
	const char *remedy = new_event_remedy(why, def->name);

	if (remedy)
		return remedy;
	switch (why->error) {
	case ENOENT:
	case EINVAL:
		return remedy_for_word(why, def);
	case ENOMEM:
		return "use a smaller --size or fewer CPUs" OR_MORE_MEMORY;
	case E2BIG:
		return "spread the sources over several events";
	case ENODEV:
		return "for a profile use cpu-clock, which needs no hardware counters";
	case EOPNOTSUPP:
		/* Adoption names its own remedies. */
		if (definition_needs_perf(def) && strchr(why->cause, ';'))
			return NULL;
		return "try --mode count, or another source";
	case EBUSY:
		return "something else has the counter to itself; stop that, and try again";
	default:
		return NULL;
	}
}

void create_event(struct definition *def)
{
	struct expansion how = {
		.sets = { .place = "" },
		.rank = rank,
		.no_match = no_match,
	};
	struct refusal why;

	expand(def, &how);
	need_members(&how.sets, def);
	module_load();
	while (!attempt(produce, def, &why)) {
		if (!may_skip(&why, def))
			die_refused("create", def->name, &why, remedy_for(&why, def));
		note("skipping %s: %s", why.word, why.cause);
		drop_source(def, why.word);
		need_members(&how.sets, def);
	}
}
