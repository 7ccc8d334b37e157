// SPDX-License-Identifier: GPL-2.0
/* Sets of sources, such as @sched, for create and apply. docs/user/sets.md is the manual. */
#include <dirent.h>
#include <fnmatch.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/refusal.h"
#include "base/suggest.h"
#include "create/globs.h"
#include "create/sets.h"
#include "definition/names.h"
#include "definition/words.h"

#define SUFFIX ".set"
#define DEFAULT_SIZE_WORD "default_size="
/* As a set's group: the last word was not one that a filter can follow. */
#define NO_GROUP SIZE_MAX

/* persist-ctl knows where it is installed. */
static const char *shipped_sets(void)
{
	const char *folder = getenv("PERSIST_SETS");

	if (!folder)
		die("cannot find the sets; run persist-ctl, not its helper");
	return folder;
}

static bool is_rate(enum key key)
{
	return key == KEY_PERIOD || key == KEY_FREQ;
}

static const char *rate_of(const struct definition *def)
{
	return def->given[KEY_PERIOD] ?: def->given[KEY_FREQ];
}

static bool matches(const struct mention *source, const void *pattern)
{
	return source_matches(source->name, pattern);
}

static void __noreturn refuse_setting(const char *where)
{
	struct buf allowed = {};

	for (enum key key = 0; key < NR_KEYS; key++)
		if (keywords[key].flags & IN_SETS)
			buf_printf(&allowed, "%s%s", allowed.length ? ", " : "", keywords[key].word);
	refuse(EXPLAINED, where, "the only settings in a set are %s and " DEFAULT_SIZE_WORD,
	       buf_string(&allowed));
}

static bool may_be_member(const char *word)
{
	return strcmp(word, "!") && *word != '?' && may_be_source(word + (*word == '!'));
}

/* Unlike a definition's, it never belongs to all: the glob before it may have matched nothing. */
static void take_filter(struct definition *set, const char *word, const char *where)
{
	if (set->group == NO_GROUP)
		refuse(EXPLAINED, where, "in a set, a filter follows its source or glob");
	definition_give(set, KEY_FILTER, word);
	set->leading = NULL;
}

static void take_default_size(struct definition *set, const char *word, const char *where)
{
	if (!keywords[KEY_SIZE].settle(set, word_value(word)) || set->size < DEFAULT_SIZE)
		refuse(EXPLAINED, where, "a default size is from 512K to 1G");
	set->roomy = set->size > DEFAULT_SIZE ? set->size : 0;
}

static void take_member(const struct sets *sets, struct definition *set, const char *word)
{
	const struct mention source = { .name = word };

	set->group = *word == '!' ? NO_GROUP : set->nr_mentions;
	if (*word == '!')
		definition_drop(set, matches, word + 1);
	else if (!is_glob(word))
		definition_add(set, source);
	else if (!add_matches(set, source))
		note("%sskipping %s: no tracepoint matches", sets->place, word);
}

/* @where is the word with its file and line. */
static void take_word(const struct sets *sets, struct definition *set, const char *word,
		      const char *where)
{
	const enum key key = key_of(word);

	if (!is_closed(word)) {
		refuse(EXPLAINED, where, "a bracket, a quote or a PMU's slash is not closed");
	} else if (key == KEY_FILTER) {
		take_filter(set, word, where);
	} else if (value_of(word, DEFAULT_SIZE_WORD)) {
		take_default_size(set, word, where);
	} else if (key != NR_KEYS && keywords[key].flags & IN_SETS) {
		if (is_rate(key))
			set->given[KEY_PERIOD] = set->given[KEY_FREQ] = NULL;
		definition_give(set, key, word);
	} else if (negated_key_of(word) != NR_KEYS) {
		definition_negate(set, negated_key_of(word));
	} else if (key != NR_KEYS || is_option(word + (*word == '!'))) {
		refuse_setting(where);
	} else if (is_set(word + (*word == '!'))) {
		refuse(EXPLAINED, where, "a set cannot name another");
	} else if (!may_be_member(word)) {
		refuse(EXPLAINED, where, "a set takes sources and globs, and needs no '?'");
	} else {
		take_member(sets, set, word);
	}
}

/* Returns false if there is no such file. */
static bool read_set(const struct sets *sets, struct definition *set, const char *folder)
{
	char *path = xasprintf("%s/%s" SUFFIX, folder, set->name + 1), *rest;
	struct lines lines = { .label = path };
	struct stat status;
	const char *word;

	if (lstat(path, &status)) {
		free(path);
		return false;
	}
	/* A FIFO would hang the boot. */
	if (!stat(path, &status) && S_ISREG(status.st_mode))
		lines.file = fopen(path, "re");
	if (!lines.file)
		refuse(EXPLAINED, set->name, "%s is not a file that this user can read", path);
	set->group = NO_GROUP;
	while ((rest = lines_next(&lines))) {
		*find_comment(rest) = '\0';
		while ((word = next_word(&rest))) {
			char *where = xasprintf("%s:%u: %s", path, lines.number, word);

			take_word(sets, set, xstrdup(word), where);
			free(where);
		}
	}
	if (ferror(lines.file))
		refuse(EXPLAINED, set->name, "cannot read %s: %m", path);
	fclose(lines.file);
	buf_free(&lines.text);
	free(path);
	return true;
}

/* Adds " @NAME" for each set in @folder that @known lacks. */
static void list_sets(struct buf *known, const char *folder)
{
	struct dirent **entries = NULL;
	const int count = scandir(folder, &entries, NULL, alphasort);

	for (int i = 0; i < count; i++) {
		char *name = entries[i]->d_name, *suffix = strrchr(name, '.');

		if (suffix && !strcmp(suffix, SUFFIX)) {
			char *listed = xasprintf("%s ", buf_string(known)), *word;

			*suffix = '\0';
			word = xasprintf("@%s ", name);
			if (is_name(name) && !strstr(listed, word))
				buf_printf(known, " @%s", name);
			free(word);
			free(listed);
		}
		free(entries[i]);
	}
	free(entries);
}

static void __noreturn refuse_unknown_set(const char *name)
{
	struct buf known = {};
	const char *hint;

	list_sets(&known, shipped_sets());
	list_sets(&known, LOCAL_SETS);
	if (!known.length)
		refuse(EXPLAINED, name, "no such set; the sets are missing from %s", shipped_sets());
	hint = suggest(name, buf_string(&known));
	if (hint)
		refuse(EXPLAINED, name, "no such set; %s", hint);
	refuse(EXPLAINED, name, "no such set; the sets are%s", buf_string(&known));
}

static const struct definition *find(const struct sets *sets, const char *name)
{
	for (size_t i = 0; i < sets->count; i++)
		if (!strcmp(sets->each[i].name, name))
			return &sets->each[i];
	return NULL;
}

static void load(struct sets *sets, const char *name)
{
	struct definition set = { .name = name };
	bool exists = false;

	if (is_name(name + 1)) {
		exists = read_set(sets, &set, shipped_sets());
		exists |= read_set(sets, &set, LOCAL_SETS);
	}
	if (!exists)
		refuse_unknown_set(name);
	sets->each = xreallocarray(sets->each, sets->count + 1, sizeof(set));
	sets->each[sets->count++] = set;
}

/* The later set holds. */
static void offer(const struct sets *sets, struct definition *def, enum key key)
{
	if (def->given[key] || def->negated[key])
		return;
	for (size_t i = 0; i < sets->count; i++)
		def->given[key] = sets->each[i].given[key] ?: def->given[key];
	def->from_set[key] = def->given[key];
}

/* An event has one rate, and a profile's would silently thin out a trace beside it. */
static void offer_rate(const struct sets *sets, struct definition *def, bool has_others)
{
	const struct definition *first = NULL;

	for (size_t i = 0; i < sets->count && !first; i++)
		if (rate_of(&sets->each[i]))
			first = &sets->each[i];
	if (!first || rate_of(def))
		return;
	for (size_t i = 0; i < sets->count; i++)
		has_others |= strcmp(rate_of(&sets->each[i]) ?: "", rate_of(first)) != 0;
	if (has_others)
		note("%sleaving out %s of %s, which would apply to the other sources too; give the set an event of its own",
		     sets->place, rate_of(first), first->name);
	else
		offer(sets, def, key_of(rate_of(first)));
}

void sets_load(struct sets *sets, struct definition *def)
{
	bool has_others = false;

	for (size_t i = 0; i < def->nr_mentions; i++) {
		const struct mention *source = &def->mentions[i];

		if (source->trigger)
			continue;
		if (!is_set(source->name))
			has_others = true;
		else if (!find(sets, source->name))
			load(sets, source->name);
	}

	offer(sets, def, KEY_MODE);
	if (definition_asks_to_count(def))
		return;
	for (enum key key = 0; key < NR_KEYS; key++)
		if (keywords[key].flags & IN_SETS && !is_rate(key))
			offer(sets, def, key);
	offer_rate(sets, def, has_others);
	for (size_t i = 0; !def->given[KEY_SIZE] && i < sets->count; i++)
		if (sets->each[i].roomy > def->roomy)
			def->roomy = sets->each[i].roomy;
}

void sets_add_members(const struct sets *sets, struct definition *def, struct mention set)
{
	const struct definition *members = find(sets, set.name);
	const struct filters *of_all = set.filters;

	set.set = members->name;
	for (size_t i = 0; i < members->nr_mentions; i++) {
		set.name = members->mentions[i].name;
		set.filters = filters_merge(members->mentions[i].filters, of_all);
		definition_add(def, set);
	}
}

const char *sets_next_empty(struct sets *sets, const struct definition *def)
{
	for (size_t i = 0; i < sets->count; i++) {
		const char *name = sets->each[i].name;
		bool filled = false;

		for (size_t j = 0; j < def->nr_mentions; j++)
			filled |= def->mentions[j].set == name;
		if (filled)
			continue;
		definition_free(&sets->each[i]);
		sets->count--;
		memmove(&sets->each[i], &sets->each[i + 1], (sets->count - i) * sizeof(*sets->each));
		return name;
	}
	return NULL;
}
