// SPDX-License-Identifier: GPL-2.0
/* The first producer of events: a definition, written to the module. And changes to one. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "create/define.h"
#include "create/family.h"
#include "create/remedy.h"
#include "create/uprobe.h"
#include "definition/duration.h"
#include "definition/names.h"
#include "definition/print.h"
#include "definition/probe.h"
#include "definition/words.h"
#include "machine/tracefs.h"
#include "module/request.h"
#include "module/reserved.h"

void need_feature(const char *feature, const char *word)
{
	if (!module_has(feature))
		refuse(EXPLAINED, word, OLDER_MODULE);
}

/* An older module would cut these words up, and complain of a piece. */
static void need_features(const struct definition *def)
{
	if (definition_has_filter(def))
		need_feature("filter", keywords[KEY_FILTER].word);
	if (def->given[KEY_CGROUP])
		need_feature("cgroup", def->given[KEY_CGROUP]);
	if (def->given[KEY_PID])
		need_feature("pid", def->given[KEY_PID]);
	if (def->given[KEY_SNAPSHOTS] || def->given[KEY_AFTER])
		need_feature("snapshots", def->given[KEY_SNAPSHOTS] ?: def->given[KEY_AFTER]);
	if (def->given[KEY_SURVIVE])
		need_feature("survive", def->given[KEY_SURVIVE]);
	for (size_t i = 0; i < def->nr_mentions; i++) {
		const char *name = def->mentions[i].name;

		if (mention_use(&def->mentions[i]) == USE_SNAPSHOT)
			need_feature("snapshots", def->mentions[i].trigger);
		if (is_wait(name))
			need_feature("slow", mention_word(&def->mentions[i]));
		if (strpbrk(name, "/(") || is_uprobe(name))
			need_feature(is_probe(name) ? "probes" : "pmu", name);
	}
}

/* A copy of the mentions, in their order, as the module takes them. */
static struct definition resolve(const struct definition *def)
{
	struct definition sent = {};

	need_features(def);
	for (size_t i = 0; i < def->nr_mentions; i++) {
		struct mention mention = def->mentions[i];

		if (is_uprobe(mention.name))
			mention_rename(&mention, source_resolve(mention.name));
		definition_add(&sent, mention);
	}
	return sent;
}

/* The module cuts a long word, and hides what is not ASCII. */
static bool is_blamed(const struct persistent_refusal *why, const char *word)
{
	size_t i = 0;

	while (word[i] && (why->word[i] == word[i] || (why->word[i] == '?' && (u8)word[i] > '~')))
		i++;
	return !why->word[i] && (!word[i] || i == sizeof(why->word) - 1);
}

/* The word at fault, as our caller knows it. */
static const char *find_blamed(const struct persistent_refusal *why, const struct definition *def,
			       const struct definition *sent)
{
	for (size_t i = 0; i < sent->nr_mentions; i++)
		if (is_blamed(why, sent->mentions[i].trigger ?: sent->mentions[i].name))
			return def->mentions[i].trigger ?: def->mentions[i].name;
	for (size_t i = 0; i < sent->nr_mentions; i++)
		if (is_probe(sent->mentions[i].name) &&
		    is_blamed(why, source_name(sent->mentions[i].name)))
			return def->mentions[i].trigger ?: def->mentions[i].name;
	return why->word;
}

/* Returns only if the place is in no word of @line, which it cuts up. */
static void refuse_inside(const struct persistent_refusal *why, const char *blamed, char *line)
{
	char *const place = line + why->place - 1, *word;

	do {
		word = next_word(&line);
	} while (word && word + strlen(word) < place);
	if (!word || word > place)
		return;
	if (key_of(word) != KEY_FILTER)
		refuse_at(why->error, blamed, word, place - word, "%s", why->cause);
	/* The cause names the source, and the user may never have written the brackets. */
	word += strlen("filter=(");
	word[strlen(word) - 1] = '\0';
	refuse_at(why->error, "", word, place > word ? place - word : 0, "%s", why->cause);
}

/* The module cannot read tracefs's log. Its last entry is ours only if it has that @argument. */
static void add_tracefs_cause(struct persistent_refusal *why, const char *argument)
{
	char *vague = strstr(why->cause, ", and says why in its own error_log");
	char *log, *rest, *line, *quoted;
	const char *cause = NULL, *command = "";
	size_t room, length;

	if (!vague)
		return;
	room = why->cause + sizeof(why->cause) - vague;
	log = tracefs_read("error_log", NULL);
	rest = log;
	/* "[TIME] WHO: error: CAUSE", "  Command: TEXT", and a caret. */
	while ((line = next_line(&rest))) {
		if (*line == '[')
			cause = strstr(line, " error: ");
		if (value_of(line, "  Command: "))
			command = value_of(line, "  Command: ");
	}
	/* The bracket after the last argument is the probe's own. */
	length = strcspn(argument, " \t,");
	quoted = xasprintf(" %.*s", (int)(length - (length && argument[length - 1] == ')')), argument);
	if (cause && strstr(command, "kprobes/persistent_") && strstr(command, quoted))
		snprintf(vague, room, ": %s", cause + strlen(" error: "));
	else
		snprintf(vague, room, "; see /sys/kernel/tracing/error_log");
	free(quoted);
	free(log);
}

static void __noreturn refuse_line(int control, int error, struct buf *line,
				   const struct definition *def, const struct definition *sent)
{
	struct persistent_refusal why = control_reason(control, error);
	const char *word = find_blamed(&why, def, sent);
	const char *source = source_of_word(word);

	if (why.place && why.place <= line->length) {
		add_tracefs_cause(&why, line->data + why.place - 1);
		refuse_inside(&why, word, line->data);
	}
	buf_free(line);
	/* It has taken the word for a tracepoint's name, as it may be. */
	if (error == ENOENT && (is_probe(source) || is_breakpoint(source)) && !module_has("probes"))
		refuse(error, word, "%s; " OLDER_MODULE, why.cause);
	refuse(error, word, "%s", why.cause);
}

/* Returns the descriptor that holds the event. */
static int submit(const struct definition *def, const char *name, bool stopped)
{
	struct definition sent = resolve(def);
	const int control = control_open();
	struct buf line = {};
	int error;

	/* The settings come after the sources, or one that is a number would continue cpus=. */
	buf_str(&line, name);
	definition_print_sources(&line, &sent);
	definition_print_settings(&line, def);
	definition_print_triggers(&line, &sent);
	if (stopped)
		buf_printf(&line, " %s", keywords[KEY_DISABLED].word);
	error = write_line(control, buf_string(&line));
	if (error)
		refuse_line(control, error, &line, def, &sent);
	buf_free(&line);
	definition_free(&sent);
	return control;
}

void define_event(const struct definition *def, const char *name)
{
	struct persistent_reserved before = {};

	if (def->given[KEY_SURVIVE])
		reserved_describe(&before);
	control_detach(submit(def, name, def->given[KEY_DISABLED]));
	if (before.state & PERSISTENT_RESERVED_FULL)
		note("'%s' has erased one of two earlier boots that nobody had recovered; run 'persist-ctl recover' for the other",
		     name);
	else if (before.state & PERSISTENT_RESERVED_WAITING)
		note("an earlier boot's recording waits in reserved memory; run 'persist-ctl recover' before the next reboot");
}

void try_event(const struct definition *def, const char *name)
{
	struct persistent_reserved reserved;
	struct definition trial = *def;

	/* A trial must not cost an earlier boot its records. Then it cannot tell of the room. */
	if (def->given[KEY_SURVIVE] && reserved_describe(&reserved) && reserved.state & PERSISTENT_RESERVED_DEAR)
		trial.given[KEY_SURVIVE] = NULL;
	close(submit(&trial, name, true));
}

u32 id_of(const char *event)
{
	char *text = event_attribute(event, "id");
	u32 id;

	if (!text)
		refuse(EXPLAINED, event, "it went away meanwhile");
	id = strtoul(text, NULL, 10);
	free(text);
	return id;
}

void amend_event(struct amendment *todo, bool trial)
{
	struct definition sent;
	struct buf line = {};
	int control, error;
	u32 id;

	need_feature("change", "");
	sent = resolve(&todo->named);
	id = id_of(todo->event);
	control = control_open();
	definition_print_sources(&line, &sent);
	definition_print_triggers(&line, &sent);
	buf_printf(&line, " %s%s", todo->size ?: "", buf_string(&todo->removals));
	error = control_change(control, id, buf_string(&line), trial);
	if (error)
		refuse_line(control, error, &line, &todo->named, &sent);
	close(control);
	buf_free(&line);
	definition_free(&sent);
}

void amendment_free(struct amendment *todo)
{
	definition_free(&todo->named);
	buf_free(&todo->removals);
}

/* A plain word that the module does not know is a mistake, perhaps in a setting. */
bool is_absence(const struct refusal *why, const struct definition *def)
{
	return ((why->error == ENOENT && strpbrk(why->word, ":/")) || why->error == ENODEV ||
		why->error == EOPNOTSUPP) && definition_find_source(def, why->word);
}

static bool is_named(const struct mention *source, const void *name)
{
	return !strcmp(source->name, name);
}

void drop_source(struct definition *def, const char *name)
{
	definition_drop(def, is_named, name);
}
