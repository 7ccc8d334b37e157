// SPDX-License-Identifier: GPL-2.0
/* The options of 'persist-ctl create'. All but -e come from the table of keywords. */
#include <stdlib.h>

#include "cmd/definition_options.h"
#include "create/create.h"
#include "definition/duration.h"

static void take_negation(void *def, const char *option, const char *value)
{
	(void)value;
	definition_negate(def, key_of_option(option + strlen("no-")));
}

/* The record of a wait tells something by itself, so such a trigger needs no source beside it. */
static bool has_wait(const struct definition *def)
{
	for (size_t i = 0; i < def->nr_mentions; i++)
		if (is_wait(def->mentions[i].name))
			return true;
	return false;
}

static void check_usage(const struct definition *def)
{
	static const enum key keeping[] = {
		KEY_FREEZE_ON, KEY_SNAPSHOT_ON, KEY_SNAPSHOTS, KEY_AFTER,
	};

	if (def->given[KEY_PERIOD] && def->given[KEY_FREQ])
		usage_error("-F and -c exclude each other");
	if (!definition_count_sources(def) && !has_wait(def))
		usage_error("a source is missing; add -e SOURCE");
	if (!definition_count_sources(def) && def->leading)
		usage_error("the filter has no source; put it after the trigger that it is for");
	for (size_t i = 0; i < ARRAY_SIZE(keeping); i++)
		if (def->given[keeping[i]] && definition_asks_to_count(def))
			usage_error("--%s cannot go with --mode count, which has no records to keep",
				    keywords[keeping[i]].option);
}

int command_create(const struct arguments *arguments)
{
	struct definition def = {};
	struct option_rule rules[2 * NR_KEYS + 2] = {
		{ "event", 'e', true, .take = take_sources, .context = &def },
	};
	size_t count = 1;

	for (enum key key = 0; key < NR_KEYS; key++) {
		rules[count++] = keyword_rule(key, &def);
		if (keywords[key].flags & NEGATABLE)
			rules[count++] = (struct option_rule){
				xasprintf("no-%s", keywords[key].option),
				.take = take_negation, .context = &def,
			};
	}
	def.name = options_parse_one(arguments, rules, NULL);
	check_usage(&def);
	create_event(&def);
	return EXIT_SUCCESS;
}
