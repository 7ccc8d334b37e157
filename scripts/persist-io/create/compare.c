// SPDX-License-Identifier: GPL-2.0
/* Tells 'persist-ctl apply' whether existing events mean what a definition does. */
#include <errno.h>
#include <stdlib.h>

#include "base/refusal.h"
#include "create/compare.h"
#include "create/source.h"
#include "machine/host.h"

/* A definition, with a selector for each of its mentions. */
struct side {
	const struct definition *def;
	struct selector *selectors;
};

static struct side identify(const struct definition *def)
{
	const struct side side = { def, xcalloc(def->nr_mentions, sizeof(*side.selectors)) };

	for (size_t i = 0; i < def->nr_mentions; i++)
		selector_identify(&side.selectors[i], def->mentions[i].name);
	return side;
}

static bool has_trigger(const struct side *side, struct selector *source)
{
	for (size_t i = 0; i < side->def->nr_mentions; i++)
		if (side->def->mentions[i].trigger && selector_same(source, &side->selectors[i]))
			return true;
	return false;
}

static void need_same(const char *event, const char *wanted, const char *present)
{
	if (wanted && !present)
		refuse(EEXIST, wanted, "'%s' was made without it", event);
	if (!wanted && present)
		refuse(EEXIST, present, "'%s' has it, but the line does not", event);
	if (wanted && strcmp(wanted, present))
		refuse(EEXIST, wanted, "'%s' has %s", event, present);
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
	if (key != KEY_PERIOD)
		return definition_spell(def, key);
	if (def->period || def->freq)
		return definition_spell(def, def->period ? KEY_PERIOD : KEY_FREQ);
	return is_discrete(&source->attr) ? xstrdup("period=1") : xasprintf("freq=%d", DEFAULT_FREQ);
}

static void need_same_meaning(const struct definition *wanted, const struct definition *present,
			      enum key key, const struct selector *source)
{
	char *of_wanted = meaning(wanted, key, source), *of_present = meaning(present, key, source);

	need_same(present->name, of_wanted, of_present);
	free(of_wanted);
	free(of_present);
}

static void need_same_settings(const struct definition *wanted, struct definition *present)
{
	/* The mode comes first, since the size follows from it. */
	need_same_meaning(wanted, present, KEY_MODE, NULL);
	for (enum key key = 0; key < NR_KEYS; key++)
		if (key != KEY_PERIOD && key != KEY_FREQ && !(keywords[key].flags & STATE))
			need_same_meaning(wanted, present, key, NULL);
	if (present->unknown.length)
		need_same(present->name, NULL, buf_string(&present->unknown) + 1);
}

/* The first trigger of @side that @other lacks, or NULL. */
static const char *extra_trigger(const struct side *side, const struct side *other)
{
	for (size_t i = 0; i < side->def->nr_mentions; i++)
		if (side->def->mentions[i].trigger && !has_trigger(other, &side->selectors[i]))
			return side->def->mentions[i].trigger;
	return NULL;
}

/* Marks in @recorded the wanted mentions that @event has. */
static void compare_event(const char *event, const struct side *wanted, bool *recorded)
{
	char *text = event_attribute(event, "definition");
	struct definition def;
	struct side present;

	if (!text)
		refuse(errno, event, "cannot read its definition: %m");
	if (!*text)
		refuse(EEXIST, event, "an event that was opened through perf has this name");
	definition_parse(&def, text, AS_SHOWN);
	definition_settle(&def);
	present = identify(&def);

	need_same_settings(wanted->def, &def);
	need_same(event, extra_trigger(wanted, &present), NULL);
	need_same(event, NULL, extra_trigger(&present, wanted));
	for (size_t i = 0; i < def.nr_mentions; i++) {
		struct selector *const source = &present.selectors[i];
		bool found = false;

		/* A trigger is recorded, at every hit, whether or not it is also listed. */
		if (has_trigger(wanted, source))
			continue;
		for (size_t j = 0; j < wanted->def->nr_mentions; j++)
			if (selector_same(source, &wanted->selectors[j]))
				found = recorded[j] = true;
		if (!found)
			need_same(event, NULL, source->name);
		need_same_meaning(wanted->def, &def, KEY_PERIOD, source);
	}

	free(present.selectors);
	definition_free(&def);
	free(text);
}

void compare_family(struct definition *wanted, const struct family *family)
{
	bool *recorded = xcalloc(wanted->nr_mentions, sizeof(*recorded));
	const struct side side = identify(wanted);
	size_t kept = 0;

	for (size_t i = 0; i < family->count; i++)
		compare_event(family->members[i], &side, recorded);
	for (size_t i = 0; i < wanted->nr_mentions; i++)
		recorded[i] |= has_trigger(&side, &side.selectors[i]);
	for (size_t i = 0; i < wanted->nr_mentions; i++)
		if (wanted->mentions[i].trigger || !recorded[i])
			wanted->mentions[kept++] = wanted->mentions[i];
	wanted->nr_mentions = kept;
	free(side.selectors);
	free(recorded);
}
