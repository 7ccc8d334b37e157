// SPDX-License-Identifier: GPL-2.0
/* The options of 'persist-ctl change'. It knows all those of create, to say which it cannot take. */
#include <stdlib.h>

#include "cmd/definition_options.h"
#include "cmd/input.h"
#include "create/change.h"

static void take_fixed(void *context, const char *option, const char *value)
{
	(void)context;
	(void)value;
	usage_error("--%s cannot be changed in a live event; release it, and create it anew", option);
}

static void take_disarming(void *removed, const char *option, const char *value)
{
	take_keyword(removed, option + strlen("no-"), value);
}

static unsigned int last_position(const struct definition *def)
{
	return def->nr_mentions ? def->mentions[def->nr_mentions - 1].position : 0;
}

static void take_filter(void *context, const char *option, const char *value)
{
	struct change *change = context;

	if (last_position(&change->removed) > last_position(&change->given))
		usage_error("what is removed takes no filter; put --filter after its -e or its trigger");
	take_keyword(&change->given, option, value);
}

int command_change(const struct arguments *arguments)
{
	struct change change = {};
	struct definition *given = &change.given;
	struct option_rule rules[NR_KEYS + 6] = {
		[NR_KEYS] = { "event", 'e', true, .take = take_sources, .context = given },
		{ "remove", 0, true, .take = take_sources, .context = &change.removed },
		{ "no-freeze-on", 0, true, .take = take_disarming, .context = &change.removed },
		{ "no-snapshot-on", 0, true, .take = take_disarming, .context = &change.removed },
		OPTION_FLAG("dry-run", 'n', &change.dry_run),
	};

	for (enum key key = 0; key < NR_KEYS; key++) {
		rules[key] = keyword_rule(key, given);
		if (!(keywords[key].flags & LIVE))
			rules[key].take = take_fixed;
	}
	rules[KEY_FILTER].take = take_filter;
	rules[KEY_FILTER].context = &change;

	given->name = options_parse_one(arguments, rules, NULL);
	if (given->leading && !definition_count_sources(given))
		usage_error("the filter has no source; put it after an -e, which may name one that the event has");
	if (!given->nr_mentions && !change.removed.nr_mentions && !given->given[KEY_SIZE])
		usage_error("the change is missing; add --size, -e, --remove, --[no-]freeze-on or --[no-]snapshot-on");
	need_event(given->name);
	change_event(&change);
	return EXIT_SUCCESS;
}
