// SPDX-License-Identifier: GPL-2.0
/* Makes one of the mentions of each source, as the module does. */
#include <errno.h>
#include <stdlib.h>

#include "base/refusal.h"
#include "create/family.h"
#include "create/roster.h"
#include "definition/probe.h"

struct entry *roster_find(const struct roster *roster, struct selector *source)
{
	for (size_t i = 0; i < roster->count; i++)
		if (selector_same(&roster->entries[i].selector, source))
			return &roster->entries[i];
	return NULL;
}

struct entry *roster_find_word(const struct roster *roster, const char *word)
{
	struct selector source;
	struct entry *found;

	selector_identify(&source, word);
	found = roster_find(roster, &source);
	selector_free(&source);
	return found;
}

static struct entry *enter(struct roster *roster, const char *word)
{
	struct entry *fresh = &roster->entries[roster->count], *entry;

	selector_identify(&fresh->selector, word);
	entry = roster_find(roster, &fresh->selector);
	if (!entry) {
		roster->count++;
		fresh->word = word;
		return fresh;
	}
	selector_free(&fresh->selector);
	if (same_arguments(entry->word, ""))
		entry->word = same_arguments(word, "") ? entry->word : word;
	else if (!same_arguments(word, "") && !same_arguments(word, entry->word))
		refuse(EINVAL, word, "the probe was already given other arguments");
	return entry;
}

void roster_make(struct roster *roster, const struct definition *def)
{
	*roster = (struct roster){
		.entries = xcalloc(def->nr_mentions, sizeof(*roster->entries)),
		.index = xcalloc(def->nr_mentions, sizeof(*roster->index)),
	};
	for (size_t i = 0; i < def->nr_mentions; i++) {
		const struct mention *mention = &def->mentions[i];
		struct entry *entry = enter(roster, mention->name);
		struct role *role = &entry->as[mention_use(mention)];

		roster->index[i] = entry - roster->entries;
		role->word = role->word ?: mention_word(mention);
		role->filters = filters_merge(role->filters, mention->filters);
	}
}

void roster_free(struct roster *roster)
{
	for (size_t i = 0; i < roster->count; i++)
		selector_free(&roster->entries[i].selector);
	free(roster->entries);
	free(roster->index);
}

struct mention entry_mention(const struct entry *entry, enum use use)
{
	struct mention mention = {
		.name = entry->word,
		.trigger = use == USE_RECORD ? NULL : entry->as[use].word,
		.filters = entry->as[use].filters,
	};

	/* Its arguments may have come with another mention. */
	if (is_probe(entry->word))
		mention_rename(&mention, entry->word);
	return mention;
}

void roster_of_event(struct roster *roster, struct definition *def, const char *event)
{
	char *text = event_attribute(event, "definition");

	if (!text)
		refuse(errno, event, "cannot read its definition: %m");
	if (!*text)
		refuse(EEXIST, event, "an event that was opened through perf has this name");
	definition_parse(def, text, AS_SHOWN);
	free(text);
	definition_settle(def);
	roster_make(roster, def);
}
