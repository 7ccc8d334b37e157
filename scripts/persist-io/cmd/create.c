// SPDX-License-Identifier: GPL-2.0
/* The options of 'persist-ctl create'. All but -e come from the table of keywords. */
#include <ctype.h>
#include <stdlib.h>

#include "cmd/options.h"
#include "create/create.h"
#include "definition/names.h"
#include "definition/words.h"

/* A source becomes one word of a definition, and must not be able to add another. */
static bool may_be_source(const char *word)
{
	for (const char *c = word; *c; c++)
		if (!isgraph((u8)*c) || *c == '\\')
			return false;
	return key_of(word) == NR_KEYS && word[strcspn(word, "=/")] != '=';
}

static void take_sources(void *context, const char *option, const char *list)
{
	struct definition *def = context;
	char *rest = xstrdup(list);
	const char *source;

	(void)option;
	def->group = def->nr_mentions;
	while ((source = next_listed(&rest))) {
		if (!*source)
			usage_error("a source is empty in '%s'", list);
		if (!may_be_source(source))
			usage_error("'%s' is not a source; put commas between sources, and give settings as options",
				    source);
		definition_add(def, (struct mention){ .name = source });
	}
}

static enum key key_of_option(const char *option)
{
	enum key key = 0;

	while (strcmp(keywords[key].option, option))
		key++;
	return key;
}

static void take_value(struct definition *def, enum key key, const char *value)
{
	const struct keyword *keyword = &keywords[key];

	if ((key == KEY_PID || key == KEY_CGROUP) && (def->given[KEY_PID] || def->given[KEY_CGROUP]))
		usage_error("an event takes only one -p or -G");
	if (keyword->has_form && !keyword->has_form(value)) {
		if (key == KEY_PID)
			usage_error("'%s' is not %s", value, keyword->needs);
		usage_error("--%s needs %s, not '%s'", keyword->option, keyword->needs, value);
	}
	definition_give(def, key, xasprintf("%s%s", keyword->word, value));
}

static void take_keyword(void *def, const char *option, const char *value)
{
	const enum key key = key_of_option(option);

	if (keywords[key].flags & LISTED) {
		char *rest = xstrdup(value);

		while ((value = next_listed(&rest)))
			take_value(def, key, value);
	} else {
		take_value(def, key, value ?: "");
	}
}

static void take_negation(void *def, const char *option, const char *value)
{
	(void)value;
	definition_negate(def, key_of_option(option + strlen("no-")));
}

static void check_usage(const struct definition *def)
{
	if (def->given[KEY_PERIOD] && def->given[KEY_FREQ])
		usage_error("-F and -c exclude each other");
	if (!definition_count_sources(def))
		usage_error("a source is missing; add -e SOURCE");
	if (!def->given[KEY_FREEZE_ON])
		return;
	if (definition_needs_perf(def))
		usage_error("--freeze-on cannot go with --filter, -p, -G, PMU/.../ or mem:, which make an adopted event; record everything, and select when you read");
	if (definition_asks_to_count(def))
		usage_error("--freeze-on cannot go with --mode count, which has no records to keep");
}

int command_create(const struct arguments *arguments)
{
	struct definition def = {};
	struct option_rule rules[2 * NR_KEYS + 2] = {
		{ "event", 'e', true, .take = take_sources, .context = &def },
	};
	size_t count = 1;

	for (const struct keyword *keyword = keywords; keyword < keywords + NR_KEYS; keyword++) {
		rules[count++] = (struct option_rule){
			keyword->option, keyword->letter, keyword->needs != NULL,
			.take = take_keyword, .context = &def,
		};
		if (keyword->flags & NEGATABLE)
			rules[count++] = (struct option_rule){
				xasprintf("no-%s", keyword->option),
				.take = take_negation, .context = &def,
			};
	}
	def.name = options_parse_one(arguments, rules, NULL);
	check_usage(&def);
	create_event(&def);
	return EXIT_SUCCESS;
}
