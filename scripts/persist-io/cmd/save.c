// SPDX-License-Identifier: GPL-2.0
/* persist-ctl save: a line of config for each family of events. */
#include <stdlib.h>

#include "cmd/commands.h"
#include "create/family.h"
#include "definition/print.h"
#include "definition/probe.h"

struct saved {
	const char *name;
	struct definition sources;
	char *settings;		/* NULL until a member is saved */
	bool stopped;
};

/* Adds an event's definition to its family's line. Returns why it cannot, to be freed; or NULL. */
static char *add_member(struct saved *saved, const char *member, const char *text)
{
	struct buf settings = {};
	struct definition def;
	char *reason = NULL;

	if (!*text)
		return xstrdup("it has no definition, having been opened through perf");
	if (!event_attribute_is(member, "detached", "1"))
		return xstrdup("it is not detached");

	definition_parse(&def, text, AS_SHOWN);
	if (def.given[KEY_PID]) {
		definition_free(&def);
		return xstrdup("it records one process, whose pid will mean nothing in another boot");
	}
	for (size_t i = 0; i < def.nr_mentions; i++)
		if (!def.mentions[i].trigger || is_probe(def.mentions[i].name))
			mention_rename(&def.mentions[i], source_without_offset(def.mentions[i].name));
	definition_print_settings(&settings, &def);
	definition_print_triggers(&settings, &def);
	if (!saved->settings) {
		saved->settings = xstrdup(buf_string(&settings));
		/* One that froze was running until then, and the next boot should find it armed. */
		saved->stopped = event_attribute_is(member, "enable", "0") &&
				 !event_attribute_is(member, "frozen", "1");
	}
	if (strcmp(saved->settings, buf_string(&settings)))
		reason = xasprintf("its settings are not those of %s", saved->name);
	for (size_t i = 0; !reason && i < def.nr_mentions; i++)
		if (!def.mentions[i].trigger)
			definition_add(&saved->sources, def.mentions[i]);
	buf_free(&settings);
	definition_free(&def);
	return reason;
}

static void save_family(struct buf *out, const char *name, const struct family *all)
{
	struct saved saved = { .name = name };

	for (size_t i = 0; i < all->count; i++) {
		const char *member = all->members[i];
		char *text = is_of_family(member, name) ? event_attribute(member, "definition") : NULL;
		char *reason = text ? add_member(&saved, member, text) : NULL;

		if (reason) {
			note("'%s' is not saved: %s", member, reason);
			buf_printf(out, "# %s is not saved: %s\n", member, reason);
		}
		free(reason);
		free(text);
	}
	if (saved.settings) {
		buf_str(out, name);
		definition_print_sources(out, &saved.sources);
		buf_printf(out, "%s%s%s\n", saved.settings, saved.stopped ? " " : "",
			   saved.stopped ? keywords[KEY_DISABLED].word : "");
	}
	definition_free(&saved.sources);
	free(saved.settings);
}

int command_save(const struct arguments *arguments)
{
	struct buf out = {};
	struct family all;

	(void)arguments;
	family_find(&all, NULL);
	for (size_t i = 0; i < all.count; i++) {
		const char *member = all.members[i];
		char *name = xasprintf("%.*s", (int)family_name_length(member), member);
		size_t first = 0;

		/* A companion may have outlived its event. */
		while (!is_of_family(all.members[first], name))
			first++;
		if (first == i)
			save_family(&out, name, &all);
		buf_print(&out);
		free(name);
	}
	buf_free(&out);
	family_free(&all);
	return EXIT_SUCCESS;
}
