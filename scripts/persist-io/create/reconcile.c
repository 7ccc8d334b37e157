// SPDX-License-Identifier: GPL-2.0
/* What 'persist-ctl apply' does about one line: create, keep, extend, update or replace a family. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/suggest.h"
#include "create/cgroup.h"
#include "create/compare.h"
#include "create/define.h"
#include "create/expand.h"
#include "create/globs.h"
#include "create/reconcile.h"
#include "create/remedy.h"
#include "create/shrink.h"
#include "create/uprobe.h"
#include "definition/names.h"
#include "definition/probe.h"
#include "module/request.h"
#include "module/reserved.h"

struct line {
	struct apply *apply;
	const char *place;
	struct definition *def;		/* loses the sources that are absent, or recorded */
	struct definition required;	/* the sources, globs and sets that have no '?' */
	bool had_sources;
	struct expansion how;
	struct family family;
	struct refusal why;
	bool failed;

	/* What submit() is asking for. */
	const char *target;
	bool trial;
	struct refusal unmet;		/* why it went without its ?survive, if that is news */
	struct amendment *amendments;	/* for an update: one for each member */
};

enum outcome { MADE, NO_SOURCE, REFUSED };

static void __printf(2, 3) complain(struct line *line, const char *format, ...)
{
	char text[8192];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	note("%s%s", line->place, text);
	line->failed = true;
}

static void announce(const struct line *line, const char *action, const char *event)
{
	struct buf out = {};

	if (!line->apply->dry_run)
		return;
	buf_printf(&out, "%s %s\n", action, event);
	buf_print(&out);
	buf_free(&out);
}

/* Reports a source, glob or set that cannot be recorded now. */
static void lacks(struct line *line, const char *word, const char *cause)
{
	if (definition_find_source(&line->required, word))
		complain(line, "%s: %s; apply again once it is there, or write ?%s if it is optional",
			 word, cause, word);
	else
		note("%sskipping %s: %s", line->place, word, cause);
}

static void no_match(const char *glob, void *line)
{
	lacks(line, glob, "no tracepoint matches");
}

static void check_sets(struct line *line)
{
	const char *empty;

	while ((empty = sets_next_empty(&line->how.sets, line->def)))
		lacks(line, empty, EMPTY_SET);
}

static unsigned int rank(const struct mention *source)
{
	return 2 * !is_set(source->name) + source->optional;
}

static void expand_line(void *context)
{
	struct line *line = context;

	expand(line->def, &line->how);
	check_sets(line);
}

static void settle(void *context)
{
	const struct line *line = context;

	definition_settle(line->def);
	/* Only for an event whose size has to change. A new one starts small. */
	if (line->def->roomy && line->family.count)
		roomy_choose(line->def);
}

static void request_as_given(void *context)
{
	const struct line *line = context;

	(line->trial ? try_event : define_event)(line->def, line->target);
}

/* The line keeps its ?survive: a trial may lack the room that the event it replaces will free. */
static void request(void *context)
{
	struct line *line = context, plain = *line;
	struct definition ordinary = *line->def;
	struct refusal why = {};
	char *option;

	line->unmet = why;
	if (!line->def->optional[KEY_SURVIVE]) {
		request_as_given(line);
		return;
	}
	/* Where nobody has reserved memory, a note for each line would be noise. */
	option = reserved_option();
	if (option) {
		free(option);
		if (attempt(request_as_given, line, &why))
			return;
	}
	/* If reserved memory was not at fault, this is refused for the same cause. */
	ordinary.given[KEY_SURVIVE] = NULL;
	plain.def = &ordinary;
	request_as_given(&plain);
	line->unmet = why;
}

/* A line may have only triggers, but one that has lost all its sources is not that. */
static bool has_no_source_left(const struct line *line)
{
	return line->had_sources && !definition_count_sources(line->def);
}

/* Asks for the line's sources, less whatever is absent. */
static enum outcome ask(struct line *line, void (*work)(void *line))
{
	while (!has_no_source_left(line)) {
		if (attempt(work, line, &line->why))
			return MADE;
		if (!is_absence(&line->why, line->def))
			return REFUSED;
		lacks(line, line->why.word, line->why.cause);
		drop_source(line->def, line->why.word);
		check_sets(line);
	}
	return NO_SOURCE;
}

static enum outcome submit(struct line *line, const char *target, bool trial)
{
	line->target = target;
	line->trial = trial;
	return ask(line, request);
}

/* Names cannot be swapped, so only a trial under another shows that an event can be made. */
static enum outcome submit_trial(struct line *line)
{
	static char name[32];

	snprintf(name, sizeof(name), "apply-trial-%d", getpid());
	return submit(line, name, true);
}

/* Whether all its sources are absent. Then its settings, such as cpus=, need not fit this one. */
static bool is_for_another_machine(struct line *line)
{
	struct definition *whole = line->def, sources = { .name = whole->name };
	const struct refusal why = line->why;
	enum outcome outcome;

	for (size_t i = 0; i < whole->nr_mentions; i++)
		if (!whole->mentions[i].trigger)
			definition_add(&sources, whole->mentions[i]);
	line->def = &sources;
	outcome = submit_trial(line);
	line->def = whole;
	line->why = why;
	definition_free(&sources);
	return outcome == NO_SOURCE;
}

/* With @spared, adds that the existing event is left alone. */
static void complain_refused(struct line *line, bool spared)
{
	const struct refusal *why = &line->why;
	const char *name = line->def->name, *remedy = new_event_remedy(why, name);
	char *text;

	if (why->error == ENOMEM)
		remedy = "use a smaller size=" OR_MORE_MEMORY;
	if (!remedy && why->error == ENOENT && use_of(why->word) != USE_RECORD &&
	    !is_probe(word_value(why->word)))
		remedy = suggest(word_value(why->word), known_tracepoints()) ?:
			 "apply again once it is there";
	text = refusal_text(*why->word ? why->word : name, why->cause, remedy);
	if (spared)
		complain(line, "%s; '%s' is left as it is", text, name);
	else
		complain(line, "%s", text);
	free(text);
	refusal_note_place(why, line->place);
}

/* The module compares names ignoring case, but it cannot see what a dry run has left unmade. */
static enum outcome pretend(struct line *line, const char *name)
{
	const enum outcome outcome = submit(line, name, true);
	struct apply *apply = line->apply;

	if (outcome != MADE)
		return outcome;
	for (size_t i = 0; i < apply->nr_planned; i++) {
		if (strcasecmp(apply->planned[i], name))
			continue;
		line->why.error = EEXIST;
		snprintf(line->why.word, sizeof(line->why.word), "%s", name);
		snprintf(line->why.cause, sizeof(line->why.cause), "an event called %s exists",
			 apply->planned[i]);
		return REFUSED;
	}
	apply->planned = xreallocarray(apply->planned, apply->nr_planned + 1, sizeof(char *));
	apply->planned[apply->nr_planned++] = xstrdup(name);
	return MADE;
}

static void plan_growth(const struct line *line, const char *name, const char *model)
{
	struct apply *apply = line->apply;

	/* The first release cannot resize. */
	if (!line->def->roomy || apply->dry_run || !module_has("change"))
		return;
	apply->growths = xreallocarray(apply->growths, apply->nr_growths + 1, sizeof(struct growth));
	growth_plan(&apply->growths[apply->nr_growths++], line->def, name, model, line->place);
}

/* @model is the event that it is a companion of, or NULL. */
static bool add_event(struct line *line, const char *name, const char *model)
{
	const enum outcome outcome = line->apply->dry_run ? pretend(line, name) :
							    submit(line, name, false);

	if (outcome == MADE) {
		announce(line, "create", name);
		plan_growth(line, name, model);
	}
	if (outcome == MADE && *line->unmet.cause)
		note("%s'%s' will not survive a reboot: %s", line->place, name, line->unmet.cause);
	if (outcome == MADE && line->def->cgroup && cgroup_is_absent(line->def->cgroup))
		note("%sthe cgroup %s does not exist at present; '%s' waits for it", line->place,
		     line->def->cgroup, name);
	if (outcome == REFUSED)
		complain_refused(line, false);
	return outcome == MADE;
}

/* Records the line's remaining sources, which the family does not. */
static void extend_family(struct line *line)
{
	const char *name = line->def->name, *first = line->family.members[0];
	char *target = xstrdup(name);
	unsigned int suffix = 0;

	while (event_exists(target)) {
		free(target);
		target = xasprintf("%s" COMPANION_MARK "%u", name, ++suffix);
	}
	line->def->given[KEY_DISABLED] =
		event_attribute_is(first, "enable", "0") ? keywords[KEY_DISABLED].word : NULL;
	/* save prints a family as one line, so its members need the same settings. */
	if (line->def->optional[KEY_SURVIVE] && !event_survives(first)) {
		line->def->optional[KEY_SURVIVE] = false;
		line->def->given[KEY_SURVIVE] = NULL;
	}
	if (!is_name(target)) {
		const enum outcome outcome = submit_trial(line);

		if (outcome == MADE)
			complain(line, "%s: the name is too long to take %s%u, for its late sources",
				 name, COMPANION_MARK, suffix);
		if (outcome == REFUSED)
			complain_refused(line, false);
	} else if (add_event(line, target, first) && !line->apply->dry_run) {
		note("%s'%s' has gained sources, which '%s' records", line->place, name, target);
	}
	free(target);
}

/* Writes each member's name after @prefix, in one step. Returns 0 or an errno. */
static int set_detached(const struct family *family, const char *prefix)
{
	struct buf words = {};
	int error;

	for (size_t i = 0; i < family->count; i++)
		buf_printf(&words, " %s%s", prefix, family->members[i]);
	error = write_attribute("detached", buf_string(&words));
	buf_free(&words);
	return error;
}

/* A member that was released, but is still held, would go with its holder. */
static void keep_family(struct line *line)
{
	const struct family *family = &line->family;
	bool detached = true;
	int error;

	for (size_t i = 0; i < family->count; i++) {
		const bool changes = line->amendments && !amendment_is_empty(&line->amendments[i]);

		announce(line, changes ? "update" : "keep", family->members[i]);
		detached &= event_attribute_is(family->members[i], "detached", "1");
	}
	error = detached || line->apply->dry_run ? 0 : set_detached(family, "");
	if (error)
		complain(line, "%s: cannot detach it: %s", line->def->name, strerror(error));
}

/* Whoever replaces a definition may not know that its event has caught something. */
static bool is_free(struct line *line, const char *member)
{
	/* A line of "holders" is KIND PID STATE COMM, and only the last may have blanks. */
	const char *fields[3];
	char *holder, *comm;

	if (event_attribute_is(member, "frozen", "1")) {
		complain(line,
			 "%s: cannot replace it while it is frozen; dump it, then release or start it",
			 member);
		return false;
	}
	holder = event_attribute(member, "holders");
	comm = holder;
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		fields[i] = strsep(&comm, " ");
	if (fields[1])
		complain(line, "%s: cannot replace it while %s[%s] holds it (%s)", member,
			 comm ?: "", fields[1], fields[0]);
	free(holder);
	return !fields[1];
}

static void swap_family(struct line *line)
{
	const char *name = line->def->name;
	const bool had_snapshots = family_has_snapshots(&line->family);
	const int error = set_detached(&line->family, "!");

	if (error) {
		complain(line, "%s: cannot release it: %s", name, strerror(error));
	} else if (event_exists(name)) {
		/* A reader came just now. */
		write_attribute("detached", name);
		complain(line, "%s: cannot replace it while it is held; any companions are discarded",
			 name);
	} else if (add_event(line, name, NULL)) {
		note("%sreplaced '%s', and discarded its records%s", line->place, name,
		     had_snapshots ? " and snapshots" : "");
	} else {
		complain(line, "%s: the old event is discarded, but the new one could not be made",
			 name);
	}
}

static void replace_family(struct line *line)
{
	const enum outcome outcome = submit_trial(line);

	if (outcome == REFUSED) {
		complain_refused(line, true);
		return;
	}
	if (outcome == NO_SOURCE || line->failed) {
		complain(line, "%s: left as it is, since the new definition lacks sources",
			 line->def->name);
		return;
	}
	for (size_t i = 0; i < line->family.count; i++)
		if (!is_free(line, line->family.members[i]))
			return;
	announce(line, "replace", line->def->name);
	if (!line->apply->dry_run)
		swap_family(line);
}

static void plan_amendments(void *context)
{
	struct line *line = context;

	if (!line->amendments)
		line->amendments = xcalloc(line->family.count, sizeof(*line->amendments));
	for (size_t i = 0; i < line->family.count; i++)
		amendment_free(&line->amendments[i]);
	plan_update(line->def, &line->family, line->amendments);
}

static void report_change(struct line *line)
{
	char *change = refusal_text(line->why.word, line->why.cause, NULL);

	/* A mistake in the line is the more useful thing to hear of. */
	if (submit_trial(line) == REFUSED &&
	    (line->why.error == EINVAL || line->why.error == ENOENT))
		complain_refused(line, true);
	else
		complain(line, "%s; '%s' is left as it is, and --replace would discard its records%s",
			 change, line->def->name,
			 module_has("change") && attempt(plan_amendments, line, &line->why) ?
			 "; --update would keep them" : "");
	free(change);
}

/* Smaller rings would lose a part of what a frozen event has caught. */
static void spare_frozen(const struct line *line, const char *member)
{
	char *size = event_attribute(member, "buffer_size");
	const bool shrinks = size && strtoull(size, NULL, 10) > line->def->size &&
			     !roomy_allows(line->def, strtoull(size, NULL, 10));

	free(size);
	if (shrinks && event_attribute_is(member, "frozen", "1"))
		refuse(EXPLAINED, member,
		       "cannot shrink it while it is frozen; dump it, then release or start it");
}

static void amend_family(void *context)
{
	struct line *line = context;

	plan_amendments(line);
	for (size_t i = 0; i < line->family.count; i++) {
		if (amendment_is_empty(&line->amendments[i]))
			continue;
		spare_frozen(line, line->family.members[i]);
		if (line->trial)
			amend_event(&line->amendments[i], true);
		else
			amend_and_note_loss(&line->amendments[i], line->place);
	}
}

/* Every member's change is tried before any is made. */
static void update_family(struct line *line)
{
	const char *name = line->def->name;
	enum outcome outcome;
	bool changes = false;

	line->trial = true;
	outcome = ask(line, amend_family);
	if (outcome == REFUSED && line->why.error == EEXIST && line->apply->replace) {
		replace_family(line);
		return;
	}
	if (outcome == REFUSED) {
		if (line->why.error == EEXIST)
			report_change(line);
		else
			complain_refused(line, true);
		return;
	}
	for (size_t i = 0; outcome == MADE && i < line->family.count; i++)
		changes |= !amendment_is_empty(&line->amendments[i]);
	/* A misspelt source must not cost the event the one that was meant. */
	if (outcome == NO_SOURCE || (changes && line->failed)) {
		complain(line, "%s: left as it is, since the new definition lacks sources", name);
		return;
	}

	for (size_t i = 0; line->apply->dry_run && i < line->family.count; i++)
		foretell_loss(&line->amendments[i], line->place);
	line->trial = false;
	if (changes && !line->apply->dry_run) {
		if (!attempt(amend_family, line, &line->why)) {
			complain_refused(line, line->family.count == 1);
			return;
		}
		note("%supdated '%s'", line->place, name);
	}
	keep_family(line);
}

static void compare(void *context)
{
	struct line *line = context;

	compare_family(line->def, &line->family);
}

static bool is_user_probe(const struct mention *source, const void *context)
{
	(void)context;
	return is_uprobe(source->name);
}

/*
 * A uprobe stays with the file that it finds, and would never fire for that file's
 * namesake on the real root. Returns false if nothing of the line is left to do now.
 */
static bool put_off_uprobes(struct line *line)
{
	bool needed = false, found = false;

	for (size_t i = 0; i < line->def->nr_mentions; i++) {
		const struct mention *mention = &line->def->mentions[i];

		if (!is_uprobe(mention->name))
			continue;
		note("%sskipping %s until the config is applied on the real root", line->place,
		     mention->trigger ? line->def->name : mention->name);
		needed |= mention->trigger != NULL;
		found = true;
	}
	definition_drop(line->def, is_user_probe, NULL);
	return !found || (!needed && !has_no_source_left(line));
}

/* The comparison leaves a uprobe alone if the line gives its offset. */
static void note_astray_offsets(const struct line *line, const char *member)
{
	char *text = event_attribute(member, "definition");
	struct definition present;

	definition_parse(&present, text ?: "", AS_SHOWN);
	for (size_t i = 0; !present.given[KEY_PID] && i < present.nr_mentions; i++) {
		const char *shown = present.mentions[i].name;
		bool given = false;

		if (!uprobe_is_astray(shown))
			continue;
		for (size_t j = 0; !given && j < line->def->nr_mentions; j++)
			given = uprobe_gives_place(line->def->mentions[j].name, shown);
		if (given)
			note("%s%s: " ASTRAY "; check the offset, then renew it with 'persist-ctl change %s', by --remove and -e",
			     line->place, shown, member);
	}
	definition_free(&present);
	free(text);
}

void reconcile(struct apply *apply, struct definition *def, const char *place)
{
	struct line line = {
		.apply = apply,
		.place = place,
		.def = def,
		.had_sources = definition_count_sources(def),
		.how = {
			.sets = { .place = place },
			.rank = rank,
			.no_match = no_match,
			.context = &line,
		},
	};

	for (size_t i = 0; i < def->nr_mentions; i++)
		if (!def->mentions[i].optional)
			definition_add(&line.required, def->mentions[i]);
	family_find(&line.family, def->name);
	for (size_t i = 0; i < line.family.count; i++)
		note_astray_offsets(&line, line.family.members[i]);

	if (!attempt(expand_line, &line, &line.why)) {
		complain_refused(&line, line.family.count);
	} else if (apply->before_root && !put_off_uprobes(&line)) {
		announce(&line, "skip", def->name);
	} else if (!attempt(settle, &line, &line.why)) {
		if (line.family.count || !is_for_another_machine(&line))
			complain_refused(&line, line.family.count);
		else if (!line.failed)
			announce(&line, "skip", def->name);
	} else if (!line.family.count) {
		if (!add_event(&line, def->name, NULL) && !line.failed)
			announce(&line, "skip", def->name);
	} else if (apply->update && !has_no_source_left(&line)) {
		update_family(&line);
	} else if (attempt(compare, &line, &line.why)) {
		keep_family(&line);
		if (definition_count_sources(def))
			extend_family(&line);
	} else if (apply->replace) {
		replace_family(&line);
	} else {
		report_change(&line);
	}

	apply->failed |= line.failed;
	for (size_t i = 0; line.amendments && i < line.family.count; i++)
		amendment_free(&line.amendments[i]);
	free(line.amendments);
	family_free(&line.family);
	definition_free(&line.required);
}

void reconcile_finish(struct apply *apply)
{
	for (size_t i = 0; i < apply->nr_growths; i++)
		growth_carry_out(&apply->growths[i]);
	free(apply->growths);
}
