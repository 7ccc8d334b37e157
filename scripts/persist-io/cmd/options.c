// SPDX-License-Identifier: GPL-2.0
/* The command line of the commands that persist-ctl passes through untouched. */
#include <ctype.h>
#include <getopt.h>
#include <perf_persistent.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/suggest.h"
#include "cmd/options.h"
#include "definition/names.h"

/* What getopt_long() gives for a word that is no option. */
#define OPERAND 1

struct table {
	struct option_rule *rules;
	struct option *options;
	size_t count;
	struct buf letters;
};

static const char *command;
static bool takes_files;

void usage_error(const char *format, ...)
{
	char text[4096];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	note("%s", text);
	note("see 'persist-ctl %s --help'", command);
	exit(EXIT_USAGE);
}

/* The script has the texts, and has told us where it is. */
static void show_help(void *context, const char *name, const char *value)
{
	const char *script = getenv("PERSIST_CTL");

	(void)context, (void)name, (void)value;
	if (script)
		execlp("sh", "sh", script, command, "--help", NULL);
	die("see 'persist-ctl %s --help'", command);
}

static void add_rules(struct table *table, const struct option_rule *rule)
{
	for (; rule && rule->name; rule++) {
		size_t i = table->count++;

		table->rules = xreallocarray(table->rules, i + 1, sizeof(*rule));
		table->options = xreallocarray(table->options, i + 2, sizeof(*table->options));
		table->rules[i] = *rule;
		takes_files |= rule->letter == 'i';
		table->options[i] = (struct option){ rule->name, rule->takes_value, NULL, 0 };
		table->options[i + 1] = (struct option){};
		if (rule->letter)
			buf_printf(&table->letters, "%c%s", rule->letter,
				   rule->takes_value ? ":" : "");
	}
}

/* By the whole name: an abbreviation that worked today would clash with a later option. */
static const struct option_rule *find_rule(const struct table *table, const char *typed)
{
	struct buf known = {};
	const char *hint;

	for (size_t i = 0; i < table->count; i++) {
		const struct option_rule *rule = &table->rules[i];

		if (typed[1] == '-' && typed[2] ? !strcmp(typed + 2, rule->name) :
						  typed[1] == rule->letter)
			return rule;
	}
	for (size_t i = 0; typed[1] == '-' && i < table->count; i++)
		buf_printf(&known, "--%s ", table->rules[i].name);
	hint = suggest(typed, buf_string(&known));
	usage_error("unknown option '%s'%s%s", typed, hint ? "; " : "", hint ?: "");
}

/* @found is what getopt_long() has made of @word. */
static void take_option(const struct table *table, const char *word, int found)
{
	bool is_bad = found == '?' || found == ':';
	char *typed = word[1] == '-' ? xasprintf("%.*s", (int)strcspn(word, "="), word) :
				       xasprintf("-%c", is_bad ? optopt : found);
	const struct option_rule *rule = find_rule(table, typed);

	if (is_bad && rule->take != show_help)
		usage_error(rule->takes_value ? "%s needs a value" : "%s takes no value", typed);
	if (rule->takes_value && rule->needs && !*optarg)
		usage_error("%s needs %s", typed, rule->needs);
	if (rule->flag)
		*rule->flag = true;
	else if (rule->value)
		*rule->value = optarg;
	else
		rule->take(rule->context, rule->name, optarg);
	free(typed);
}

/* Names go into paths, so nothing else may pass for one. */
static void add_name(struct names *names, const char *name)
{
	if (!is_name(name) && takes_files && strpbrk(name, "/."))
		usage_error("'%s' is not a name; for a file or a folder, put -i before it", name);
	if (!is_name(name))
		usage_error("'%s' is not a name: use " NAME_RULE, name);
	for (int i = 0; i < names->count; i++)
		if (!strcmp(names->each[i], name))
			return;
	names->each[names->count++] = name;
}

static void add_word(struct names *words, const char *word)
{
	words->each[words->count++] = word;
}

static struct names parse(const struct arguments *arguments, const struct option_rule *rules,
			  const struct option_rule *more, void (*add)(struct names *, const char *))
{
	static const struct option_rule help[] = { { "help", 'h', .take = show_help }, {} };
	struct names names = { .each = xcalloc(arguments->count, sizeof(*names.each)) };
	char *const *argv = arguments->words - 1;
	const int argc = arguments->count + 1;
	struct table table = {};

	command = argv[0];
	/* Keep the words in their order, and print no message. */
	buf_str(&table.letters, "-:");
	add_rules(&table, help);
	add_rules(&table, rules);
	add_rules(&table, more);

	for (;;) {
		const char *word = argv[optind];
		int found = getopt_long(argc, argv, buf_string(&table.letters), table.options, NULL);

		if (found == -1)
			break;
		if (found == OPERAND)
			add(&names, optarg);
		else
			take_option(&table, word, found);
	}
	while (optind < argc)
		add(&names, argv[optind++]);

	buf_free(&table.letters);
	free(table.options);
	free(table.rules);
	return names;
}

struct names options_parse(const struct arguments *arguments, const struct option_rule *rules,
			   const struct option_rule *more)
{
	return parse(arguments, rules, more, add_name);
}

const char *options_parse_word(const struct arguments *arguments, const char *what, const char *example)
{
	const struct names words = parse(arguments, NULL, NULL, add_word);
	const char *word = words.count == 1 ? words.each[0] : NULL;

	free(words.each);
	if (!word)
		usage_error("%s takes one %s, such as %s", command, what, example);
	return word;
}

const char *only_name(struct names names)
{
	const char *name = names.each[0];
	struct buf all = {};

	if (!names.count)
		usage_error("the event's name is missing");
	if (names.count == 1) {
		free(names.each);
		return name;
	}
	for (int i = 0; i < names.count; i++)
		buf_printf(&all, " %s", names.each[i]);
	usage_error("%s takes one name, but got:%s", command, buf_string(&all));
}

const char *options_parse_one(const struct arguments *arguments, const struct option_rule *rules,
			      const struct option_rule *more)
{
	return only_name(options_parse(arguments, rules, more));
}
