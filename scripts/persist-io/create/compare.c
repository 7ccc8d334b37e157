// SPDX-License-Identifier: GPL-2.0
/* Tells 'persist-ctl apply' whether existing events mean what a definition does, or how they could. */
#include <errno.h>
#include <stdlib.h>

#include "create/compare.h"
#include "create/roomy.h"
#include "create/roster.h"
#include "create/uprobe.h"
#include "definition/print.h"
#include "definition/probe.h"
#include "machine/host.h"

struct comparison {
	const struct definition *wanted;
	struct roster roster;		/* of @wanted */
	bool *recorded;			/* for each of its entries: some member lists it */

	/* The member at hand. */
	struct definition present;
	struct amendment *todo;		/* NULL if every difference is to be refused */
	struct buf fixed;		/* the differences that @todo cannot mend */
};

/* Whether the two, of which either may be NULL, differ. That is refused unless it can be mended. */
static bool differ(struct comparison *cmp, bool is_live, const char *wanted, const char *present)
{
	const char *event = cmp->present.name, *word = wanted ?: present;
	char *cause;

	if (!strcmp(wanted ?: "", present ?: ""))
		return false;
	if (is_live && cmp->todo)
		return true;
	cause = !present ? xasprintf("'%s' was made without it", event) :
		!wanted ? xasprintf("'%s' has it, but the line does not", event) :
			  xasprintf("'%s' has %s", event, present);
	if (!cmp->todo)
		refuse(EEXIST, word, "%s", cause);
	buf_printf(&cmp->fixed, "%s: %s; ", word, cause);
	free(cause);
	return true;
}

/* What the module does, whether or not the definition says so. Only a rate needs @source. */
static char *meaning(const struct definition *def, enum key key, const struct selector *source)
{
	if (key == KEY_CPUS && !def->cpus) {
		const struct definition all = { .cpus = host_cpus("possible") };
		char *word = definition_spell(&all, key);

		free(all.cpus);
		return word;
	}
	if (key == KEY_SNAPSHOTS && !def->snapshots)
		return definition_spell(&(struct definition){ .snapshots = DEFAULT_SNAPSHOTS }, key);
	if (key != KEY_PERIOD)
		return definition_spell(def, key);
	if (def->period || def->freq)
		return definition_spell(def, def->period ? KEY_PERIOD : KEY_FREQ);
	return is_discrete(&source->attr) ? xstrdup("period=1") : xasprintf("freq=%d", DEFAULT_FREQ);
}

static bool mean_otherwise(struct comparison *cmp, enum key key, const struct selector *source)
{
	char *wanted = meaning(cmp->wanted, key, source), *present = meaning(&cmp->present, key, source);
	const bool differs = differ(cmp, keywords[key].flags & LIVE, wanted, present);

	free(wanted);
	free(present);
	return differs;
}

static void compare_settings(struct comparison *cmp)
{
	/* The mode comes first, since the size follows from it. */
	mean_otherwise(cmp, KEY_MODE, NULL);
	if (!roomy_allows(cmp->wanted, cmp->present.size) && mean_otherwise(cmp, KEY_SIZE, NULL))
		cmp->todo->size = definition_spell(cmp->wanted, KEY_SIZE);
	for (enum key key = KEY_CPUS; key < NR_KEYS; key++)
		if (!(keywords[key].flags & (STATE | LIVE)) && !cmp->wanted->optional[key])
			mean_otherwise(cmp, key, NULL);
	if (cmp->present.unknown.length)
		differ(cmp, false, NULL, buf_string(&cmp->present.unknown) + 1);
}

/* A trigger with no filter is recorded at every hit, whether or not it is also listed. */
static bool is_always_recorded(const struct entry *entry)
{
	for (enum use use = USE_FREEZE; use < NR_USES; use++)
		if (entry->as[use].word && !entry->as[use].filters)
			return true;
	return false;
}

/* Only for the sources that this member has, or may get. */
static void compare_rates(struct comparison *cmp, const struct roster *present)
{
	for (size_t i = 0; i < cmp->roster.count; i++) {
		struct entry *wanted = &cmp->roster.entries[i];

		if (wanted->as[USE_RECORD].word && !is_always_recorded(wanted) &&
		    (cmp->todo || roster_find(present, &wanted->selector)) &&
		    mean_otherwise(cmp, KEY_PERIOD, &wanted->selector))
			return;
	}
}

static bool filters_differ(struct comparison *cmp, const char *word, const struct filters *wanted,
			   const struct filters *present)
{
	struct buf of_wanted = {}, of_present = {};

	if (filters_same(wanted, present))
		return false;
	if (cmp->todo)
		return true;
	filters_print(&of_wanted, wanted, NULL);
	filters_print(&of_present, present, NULL);
	refuse(EEXIST, word, "the line has%.1500s, and '%s' has%.1500s",
	       wanted ? buf_string(&of_wanted) : " no filter", cmp->present.name,
	       present ? buf_string(&of_present) : " none");
}

/* Whether a probe of the same name has to be made anew. */
static bool probes_differ(struct comparison *cmp, const struct entry *wanted,
			  const struct entry *present)
{
	if (!same_arguments(wanted->word, present->word))
		return differ(cmp, true, wanted->word, present->word);
	if (strcmp(wanted->word, present->word) && uprobe_has_moved(present->word)) {
		if (!cmp->todo)
			refuse(EEXIST, wanted->word, "the file has changed since '%s' put its probe there",
			       cmp->present.name);
		return true;
	}
	/* In another file a given offset may be inside an instruction, and corrupt the program. */
	if (cmp->present.pid || uprobe_has_offset(wanted->word) || !uprobe_is_astray(present->word))
		return false;
	if (!cmp->todo)
		refuse(EEXIST, wanted->word, ASTRAY);
	return true;
}

static void take_out(struct comparison *cmp, const char *word)
{
	buf_printf(&cmp->todo->removals, " !%s", word);
}

static void compare_trigger(struct comparison *cmp, const struct entry *kept,
			    const struct role *present, enum use use, bool renewed)
{
	const struct role *wanted = &kept->as[use];

	if (present->word && (renewed || (!wanted->word && differ(cmp, true, NULL, present->word))))
		take_out(cmp, present->word);
	if (!wanted->word)
		return;
	if (renewed ||
	    (present->word ? filters_differ(cmp, wanted->word, wanted->filters, present->filters) :
			     differ(cmp, true, wanted->word, NULL)))
		definition_add(&cmp->todo->named, entry_mention(kept, use));
}

/* @present is what this member has of one source; @wanted may be NULL. */
static void compare_entry(struct comparison *cmp, const struct entry *wanted,
			  const struct entry *present)
{
	struct entry kept = wanted ? *wanted : (struct entry){};
	const bool renewed = wanted && probes_differ(cmp, wanted, present);
	const struct role *listed = &kept.as[USE_RECORD], *was_listed = &present->as[USE_RECORD];

	/* The module knows a probe that stays by its own word, even if the file has gone. */
	if (!renewed)
		kept.word = present->word;

	for (enum use use = USE_FREEZE; use < NR_USES; use++)
		compare_trigger(cmp, &kept, &present->as[use], use, renewed);

	if (!was_listed->word || (is_always_recorded(&kept) && !renewed))
		return;
	if (renewed || (!listed->word && differ(cmp, true, NULL, present->word)))
		take_out(cmp, present->word);
	if (!listed->word)
		return;
	cmp->recorded[wanted - cmp->roster.entries] = true;
	if (renewed || filters_differ(cmp, wanted->word, listed->filters, was_listed->filters))
		definition_add(&cmp->todo->named, entry_mention(&kept, USE_RECORD));
}

static void compare_event(struct comparison *cmp, const char *event)
{
	struct roster present;

	roster_of_event(&present, &cmp->present, event);
	compare_settings(cmp);
	for (size_t i = 0; i < cmp->roster.count; i++) {
		struct entry *wanted = &cmp->roster.entries[i];

		for (enum use use = USE_FREEZE; use < NR_USES; use++)
			if (wanted->as[use].word && !roster_find(&present, &wanted->selector))
				compare_trigger(cmp, wanted, &(struct role){}, use, false);
	}
	for (size_t i = 0; i < present.count; i++)
		compare_entry(cmp, roster_find(&cmp->roster, &present.entries[i].selector),
			      &present.entries[i]);
	compare_rates(cmp, &present);
	if (cmp->fixed.length)
		refuse(EEXIST, "", "%sthat cannot be changed in a live event", buf_string(&cmp->fixed));

	roster_free(&present);
	/* The amendment has words of it. */
	if (cmp->todo)
		cmp->present.text = NULL;
	definition_free(&cmp->present);
}

static void compare_all(struct comparison *cmp, const struct family *family, struct amendment *each)
{
	roster_make(&cmp->roster, cmp->wanted);
	cmp->recorded = xcalloc(cmp->roster.count, sizeof(*cmp->recorded));
	for (size_t i = 0; i < family->count; i++) {
		cmp->todo = each ? &each[i] : NULL;
		compare_event(cmp, family->members[i]);
	}
}

/* Whether a mention is of a source that no member records. */
static bool is_new(const struct comparison *cmp, size_t mention)
{
	const size_t index = cmp->roster.index[mention];

	return !cmp->wanted->mentions[mention].trigger && !cmp->recorded[index] &&
	       !is_always_recorded(&cmp->roster.entries[index]);
}

void compare_family(struct definition *wanted, const struct family *family)
{
	struct comparison cmp = { .wanted = wanted };
	size_t kept = 0;

	compare_all(&cmp, family, NULL);
	for (size_t i = 0; i < wanted->nr_mentions; i++) {
		struct mention mention = wanted->mentions[i];

		/* A companion's trigger needs the arguments, too, of a source that is taken out. */
		if (mention.trigger && is_probe(mention.name))
			mention_rename(&mention, cmp.roster.entries[cmp.roster.index[i]].word);
		if (mention.trigger || is_new(&cmp, i))
			wanted->mentions[kept++] = mention;
	}
	wanted->nr_mentions = kept;
	roster_free(&cmp.roster);
	free(cmp.recorded);
}

void plan_update(const struct definition *wanted, const struct family *family,
		 struct amendment *each)
{
	struct comparison cmp = { .wanted = wanted };

	for (size_t i = 0; i < family->count; i++)
		each[i] = (struct amendment){ .event = family->members[i] };
	compare_all(&cmp, family, each);
	for (size_t i = 0; i < wanted->nr_mentions; i++)
		if (is_new(&cmp, i))
			definition_add(&each->named, wanted->mentions[i]);
	roster_free(&cmp.roster);
	free(cmp.recorded);
}
