/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CMD_OPTIONS_H
#define PERSIST_IO_CMD_OPTIONS_H

#include "cmd/commands.h"

/* One option of a command. A list of them ends with an empty one. */
struct option_rule {
	const char *name;
	char letter;
	bool takes_value;
	const char *needs;	/* what its value is, if that may not be empty */

	/* One of these three takes it. */
	bool *flag;
	const char **value;
	void (*take)(void *context, const char *name, const char *value);
	void *context;
};

#define OPTION_FLAG(name, letter, to) { name, letter, .flag = (to) }
#define OPTION_VALUE(name, letter, what, to) { name, letter, true, what, .value = (to) }

/* The words that are no options: names of events, checked, and each once. */
struct names {
	const char **each;
	int count;
};

/*
 * Reads the command line as the user gave it to persist-ctl. @more may be NULL.
 * Does not return after a mistake, or after --help. Free @each in the result.
 */
struct names options_parse(const struct arguments *arguments, const struct option_rule *rules,
			   const struct option_rule *more);

/* The same for a command that takes one name, which it returns. */
const char *options_parse_one(const struct arguments *arguments, const struct option_rule *rules,
			      const struct option_rule *more);

/* For a command that takes no option, and one word that is no name. */
const char *options_parse_word(const struct arguments *arguments, const char *what, const char *example);

/* That one name, from what options_parse() gave, which it frees. */
const char *only_name(struct names names);

/* For use once the options have been read, or while they are. */
void __noreturn __printf(1, 2) usage_error(const char *format, ...);

#endif
