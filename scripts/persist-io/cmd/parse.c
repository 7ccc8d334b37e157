// SPDX-License-Identifier: GPL-2.0
/*
 * Prints what each definition means to us, in the form of the module's "definition"
 * file, or "refused: ..."; it makes nothing. The tests hold the two parsers together by it.
 */
#include <errno.h>
#include <stdlib.h>

#include "base/refusal.h"
#include "cmd/commands.h"
#include "create/roster.h"
#include "definition/print.h"

static void print_meaning(struct buf *out, const struct definition *def)
{
	struct definition merged = {};
	struct roster roster;

	roster_make(&roster, def);
	for (size_t i = 0; i < roster.count; i++) {
		struct entry *entry = &roster.entries[i];

		if (!selector_exists(&entry->selector))
			refuse(ENOENT, entry->word, "no such source");
		for (enum use use = 0; use < NR_USES; use++)
			if (entry->as[use].word)
				definition_add(&merged, entry_mention(entry, use));
	}

	buf_str(out, def->name);
	definition_print_sources(out, &merged);
	for (enum key key = 0; key < NR_KEYS; key++) {
		char *word = definition_spell(def, key);

		if (word)
			buf_printf(out, " %s", word);
		free(word);
	}
	definition_print_triggers(out, &merged);
	definition_free(&merged);
	roster_free(&roster);
}

struct parsing {
	const char *text;
	struct definition def;
	struct buf out;
};

static void parse(void *context)
{
	struct parsing *parsing = context;

	definition_parse(&parsing->def, parsing->text, AS_WRITTEN);
	if (!parsing->def.name)
		refuse(EINVAL, "", "the definition is empty");
	definition_settle(&parsing->def);
	print_meaning(&parsing->out, &parsing->def);
}

int command_parse(const struct arguments *arguments)
{
	struct parsing parsing = {};
	struct refusal why;

	for (int i = 0; i < arguments->count; i++) {
		parsing.text = arguments->words[i];
		if (!attempt(parse, &parsing, &why))
			buf_printf(&parsing.out, "refused: %s", why.cause);
		buf_char(&parsing.out, '\n');
		definition_free(&parsing.def);
	}
	buf_print(&parsing.out);
	buf_free(&parsing.out);
	return EXIT_SUCCESS;
}
