// SPDX-License-Identifier: GPL-2.0
/*
 * Prints what each definition means to us, in the form of the module's "definition"
 * file, or "refused: ..."; it makes nothing. The tests hold the two parsers together by it.
 */
#include <errno.h>
#include <stdlib.h>

#include "base/refusal.h"
#include "cmd/commands.h"
#include "create/source.h"
#include "definition/definition.h"

/* As the module does, makes one of the mentions of a source, under its first name. */
static void print_meaning(struct buf *out, const struct definition *def)
{
	struct selector *sources = xcalloc(def->nr_mentions, sizeof(*sources));
	const char **triggers = xcalloc(def->nr_mentions, sizeof(*triggers));
	bool *listed = xcalloc(def->nr_mentions, sizeof(*listed));

	for (size_t i = 0; i < def->nr_mentions; i++) {
		size_t first = 0;

		selector_identify(&sources[i], def->mentions[i].name);
		if (!selector_exists(&sources[i]))
			refuse(ENOENT, sources[i].name, "no such tracepoint");
		while (!selector_same(&sources[first], &sources[i]))
			first++;
		triggers[first] = triggers[first] ?: def->mentions[i].trigger;
		listed[first] |= !def->mentions[i].trigger;
	}

	buf_str(out, def->name);
	for (size_t i = 0; i < def->nr_mentions; i++)
		if (listed[i])
			buf_printf(out, " %s", sources[i].name);
	for (enum key key = 0; key < NR_KEYS; key++) {
		char *word = definition_spell(def, key);

		if (word)
			buf_printf(out, " %s", word);
		free(word);
	}
	for (size_t i = 0; i < def->nr_mentions; i++)
		if (triggers[i])
			buf_printf(out, " %s", triggers[i]);
	free(listed);
	free(triggers);
	free(sources);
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
