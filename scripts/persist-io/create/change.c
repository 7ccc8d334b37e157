// SPDX-License-Identifier: GPL-2.0
/* The work of 'persist-ctl change': from globs, sets and any spelling to the event's own words. */
#include <errno.h>
#include <stdlib.h>

#include "base/escape.h"
#include "create/change.h"
#include "create/define.h"
#include "create/family.h"
#include "create/globs.h"
#include "create/order.h"
#include "create/roster.h"
#include "create/shrink.h"
#include "definition/names.h"
#include "definition/print.h"
#include "definition/probe.h"

struct changing {
	struct change *change;
	struct order order;
	struct definition present;
	struct roster roster;	/* of @present */
	bool *gone[NR_USES];	/* for each of its entries */
	struct amendment todo;
};

/* @removal is a glob, or one source or trigger. */
static bool covers(const struct mention *removal, const char *word)
{
	struct selector a, b;
	bool same;

	if (is_glob(removal->name))
		return source_matches(word, removal->name);
	selector_identify(&a, removal->name);
	selector_identify(&b, word);
	same = selector_same(&a, &b);
	selector_free(&a);
	selector_free(&b);
	return same;
}

/* Returns whether it has taken anything out: of the event, or of what earlier options add. */
static bool remove_one(struct changing *changing, const struct mention *removal)
{
	struct definition *given = &changing->change->given;
	const enum use use = mention_use(removal);
	bool found = false;
	size_t kept = 0;

	for (size_t i = 0; i < changing->roster.count; i++) {
		const struct entry *entry = &changing->roster.entries[i];

		if (entry->as[use].word && covers(removal, entry->word))
			found = changing->gone[use][i] = true;
	}
	for (size_t i = 0; i < given->nr_mentions; i++) {
		const struct mention *mention = &given->mentions[i];

		if (mention_use(mention) == use && mention->position < removal->position &&
		    covers(removal, mention->name))
			found = true;
		else
			given->mentions[kept++] = *mention;
	}
	given->nr_mentions = kept;
	return found;
}

static bool remove_set(struct changing *changing, const struct mention *set)
{
	struct definition one = {}, members = {};
	struct sets sets = { .place = "" };
	bool found = false;

	definition_add(&one, *set);
	sets_load(&sets, &one);
	sets_add_members(&sets, &members, *set);
	for (size_t i = 0; i < members.nr_mentions; i++)
		found |= remove_one(changing, &members.mentions[i]);
	definition_free(&members);
	definition_free(&one);
	return found;
}

static void __noreturn refuse_removal(const struct changing *changing,
				      const struct mention *removal)
{
	static const char *const options[] = { "--remove", "--no-freeze-on", "--no-snapshot-on" };
	const struct entry *entry = roster_find_word(&changing->roster, removal->name);
	const char *word = source_of_word(mention_word(removal));
	const char *kind = removal->trigger ? "trigger" : "source";

	for (enum use use = USE_FREEZE; entry && use < NR_USES; use++)
		if (entry->as[use].word)
			refuse(EXPLAINED, word, "the event has no such %s; %s would remove its %s",
			       kind, options[use], entry->as[use].word);
	refuse(EXPLAINED, word, "the event has no such %s; see 'persist-ctl status %s'", kind,
	       changing->present.name);
}

static void find_removals(void *context)
{
	struct changing *changing = context;
	const struct definition *removed = &changing->change->removed;
	const char *name = changing->change->given.name;

	need_feature("change", "");
	if (is_snapshot(name))
		refuse(EXPLAINED, "", "it is a snapshot, which stays as it was taken; change '%s'",
		       event_attribute(name, "snapshot_of") ?: "");
	if (event_attribute_is(name, "definition", ""))
		refuse(EXPLAINED, "",
		       "it has no definition, having been opened through perf; release it, and make it anew");
	roster_of_event(&changing->roster, &changing->present, name);
	for (enum use use = 0; use < NR_USES; use++)
		changing->gone[use] = xcalloc(changing->roster.count, sizeof(bool));
	for (size_t i = 0; i < removed->nr_mentions; i++) {
		const struct mention *removal = &removed->mentions[i];

		if (!(is_set(removal->name) ? remove_set : remove_one)(changing, removal))
			refuse_removal(changing, removal);
	}
}

static void amend(void *context)
{
	struct changing *changing = context;
	const struct definition *given = &changing->change->given;
	struct amendment *todo = &changing->todo;
	struct roster added;

	amendment_free(todo);
	definition_check_mentions(given);
	roster_make(&added, given);
	for (size_t i = 0; i < given->nr_mentions; i++)
		definition_add(&todo->named, given->mentions[i]);
	for (size_t i = 0; i < changing->roster.count; i++) {
		struct entry *entry = &changing->roster.entries[i];
		/* What is added again stays. But a probe is made anew, for its arguments or its file. */
		const struct entry *again = is_probe(entry->word) ? NULL :
								    roster_find(&added, &entry->selector);

		for (enum use use = 0; use < NR_USES; use++)
			if (changing->gone[use][i] && !(again && again->as[use].word))
				buf_printf(&todo->removals, " !%s", entry->as[use].word);
	}
	roster_free(&added);
	if (amendment_is_empty(todo))
		return;
	if (changing->change->dry_run) {
		amend_event(todo, true);
		foretell_loss(todo, "");
	} else {
		amend_and_note_loss(todo, "");
	}
}

/* The filters that an entry has for one use, and that the change takes away unasked. */
static const struct filters *displaced(const struct changing *changing, const struct roster *added,
				       size_t index, enum use use)
{
	struct entry *old = &changing->roster.entries[index];
	const struct entry *again = roster_find(added, &old->selector);
	const struct filters *had = old->as[use].filters, *gone = NULL;

	if (!again || !again->as[use].word || changing->gone[use][index])
		return NULL;
	for (; had; had = had->earlier) {
		const struct filters one = { .last = had->last };

		if (!filters_common(&one, again->as[use].filters))
			gone = filters_add(gone, had->last);
	}
	return gone;
}

/* One note stands for neighbours that lose the same, since a glob may have hundreds. */
static void note_displaced(const struct changing *changing, enum use use)
{
	const struct roster *present = &changing->roster;
	struct roster added;

	roster_make(&added, &changing->change->given);
	for (size_t i = 0, next; i < present->count; i = next) {
		const struct filters *gone = displaced(changing, &added, i, use);
		struct buf text = {};

		next = i + 1;
		if (!gone)
			continue;
		while (next < present->count &&
		       filters_same(gone, displaced(changing, &added, next, use)))
			next++;
		filters_print(&text, gone, NULL);
		buf_printf(&text, " from %s", present->entries[i].as[use].word);
		if (next > i + 1)
			buf_printf(&text, " and %zu more", next - i - 1);
		note("%s%s; what is added again has only the filters given now",
		     changing->change->dry_run ? "would drop" : "dropped", buf_string(&text));
		buf_free(&text);
	}
	roster_free(&added);
}

static void print_todo(struct amendment *todo)
{
	struct buf words = {}, out = {};

	buf_printf(&words, "change %s", todo->event);
	definition_print_sources(&words, &todo->named);
	definition_print_triggers(&words, &todo->named);
	buf_printf(&words, "%s%s%s", todo->size ? " " : "", todo->size ?: "",
		   buf_string(&todo->removals));
	text_string(&out, buf_string(&words));
	buf_char(&out, '\n');
	buf_print(&out);
	buf_free(&words);
	buf_free(&out);
}

static void note_companions(const char *name)
{
	struct family family;

	family_find(&family, name);
	for (size_t i = 0; i < family.count; i++)
		if (strcmp(family.members[i], name))
			note("its companion '%s' is left as it is; 'apply --update' changes both",
			     family.members[i]);
	family_free(&family);
}

void change_event(struct change *change)
{
	struct changing changing = {
		.change = change,
		.order = { .verb = "change", .def = &change->given },
		.todo = { .event = change->given.name, .size = change->given.given[KEY_SIZE] },
	};

	order_expand(&changing.order);
	for (enum key key = 0; key < NR_KEYS; key++)
		if (change->given.from_set[key] && !keywords[key].add)
			note("leaving out %s of a set; the event keeps its own settings",
			     change->given.given[key]);
	order_carry_out(&changing.order, find_removals, &changing);
	order_carry_out(&changing.order, amend, &changing);
	if (change->dry_run)
		print_todo(&changing.todo);
	for (enum use use = 0; use < NR_USES; use++)
		note_displaced(&changing, use);
	note_companions(change->given.name);
}
