// SPDX-License-Identifier: GPL-2.0
/* From the options of create and change to the words of a definition. */
#include "cmd/definition_options.h"
#include "definition/duration.h"
#include "definition/words.h"

/* Gives the latest option's mentions, which a filter would belong to, their place among all. */
static void set_positions(struct definition *def)
{
	static unsigned int position;

	position++;
	for (size_t i = def->group; i < def->nr_mentions; i++)
		def->mentions[i].position = position;
}

void take_sources(void *context, const char *option, const char *list)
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
		definition_add(def, (struct mention){ .name = wait_respell(source) });
	}
	set_positions(def);
}

enum key key_of_option(const char *option)
{
	enum key key = 0;

	while (strcmp(keywords[key].option, option))
		key++;
	return key;
}

static void take_value(struct definition *def, enum key key, const char *value)
{
	const struct keyword *keyword = &keywords[key];
	const char *spelt = keyword->respell ? keyword->respell(value) : value;

	if ((key == KEY_PID || key == KEY_CGROUP) && (def->given[KEY_PID] || def->cgroup_folder))
		usage_error("an event takes only one -p or -G");
	if (!spelt || (keyword->has_form && !keyword->has_form(spelt))) {
		if (key == KEY_PID)
			usage_error("'%s' is not %s", value, keyword->needs);
		usage_error("--%s needs %s, not '%s'", keyword->option, keyword->needs, value);
	}
	if (key == KEY_CGROUP)
		def->cgroup_folder = value;
	else if (key == KEY_FILTER)
		definition_give(def, key, xasprintf("%s(%s)", keyword->word, value));
	else
		definition_give(def, key, xasprintf("%s%s", keyword->word, spelt));
}

void take_keyword(void *context, const char *option, const char *value)
{
	const enum key key = key_of_option(option);
	struct definition *def = context;

	if (keywords[key].flags & LISTED) {
		char *rest = xstrdup(value);

		def->group = def->nr_mentions;
		while ((value = next_listed(&rest)))
			take_value(def, key, value);
		set_positions(def);
	} else {
		take_value(def, key, value ?: "");
	}
}

struct option_rule keyword_rule(enum key key, struct definition *def)
{
	const struct keyword *keyword = &keywords[key];

	return (struct option_rule){
		keyword->option, keyword->letter, keyword->needs != NULL,
		.take = take_keyword, .context = def,
	};
}
