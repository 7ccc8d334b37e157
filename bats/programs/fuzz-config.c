// SPDX-License-Identifier: GPL-2.0
/*
 * fuzz-config ROUNDS PERSIST-CTL DEFINITION...
 *
 * Apply config files of mutated lines, under each shell in turn. A DEFINITION is
 * a valid line without its name. No event may exist at the start.
 */
#define _GNU_SOURCE
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/fuzz.h"

#define LINES 8
#define SEPARATORS " \t,"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static struct text file;

static void make_file(char **seeds, int nr_seeds)
{
	static const char *const words[] = {
		"$(>ran)", "`>ran`", ";>ran", "|tee${IFS}ran", "x[$(>ran)]", "size=$(>ran)", "@$(>ran)",
		"?a:$(>ran)", "'", "\"", "\\", "${x?}", "$((1/0))", "#", "?", "?no:such", "no:such",
		"@", "@../sets/io", "!callchain", "callchain", "mode=count", "size=8k", "cpus=0,1",
		"1", "--help", "-n", "%s%n", "cs", "freeze_on=warn", BYTE_ORDER_MARK,
		"(", ")", "/", "filter=(", "filter=(cpu == 0)", "filter=(comm ~ \"#*)\")", "cgroup=a",
		"cgroup=\"a #b\"", "pid=1", "?no/such,x=1/", "?uprobe:/no/such:f(a, b)",
		"survive", "?survive", NULL
	};
	const bool only_cr = one_in(4);
	static struct text line;
	bool has_lf;

	text_set(&file, "");
	for (int i = 0; i < LINES; i++) {
		line.length = sprintf(line.bytes, "e%d %s", i, seeds[below(nr_seeds)]);
		for (int n = below(3); n; n--)
			mutate(&line, words);
		/* A clock at a wild rate would leave an emulated guest no time for us. */
		if (strstr(line.bytes, "period=") || strstr(line.bytes, "freq="))
			text_splice(&line, strcspn(line.bytes, " "), 0, " disabled", 9);
		if (file.length + line.length < TEXT_ROOM - 100) {
			text_splice(&file, file.length, 0, line.bytes, line.length);
			text_add(&file, only_cr || one_in(8) ? "\r" : one_in(4) ? "\r\n" : "\n");
		}
	}
	/* Whatever came before, this must be reached. */
	has_lf = memchr(file.bytes, '\n', file.length);
	text_add(&file, has_lf ? "\nlast dummy mode=count" : "last dummy mode=count");
	if (one_in(2))
		text_add(&file, has_lf ? "\n" : "\r");
	check(!put_file("f.conf", file.bytes, file.length), "cannot write f.conf");
}

/* Each line with a word must have made its event, or have a message. Returns the events made. */
static unsigned int check_lines(void)
{
	static struct text copy, seen;
	unsigned int number = 0, made = 0;
	char *rest = copy.bytes, *line, place[128];
	const char *ends;

	/* apply drops these. */
	copy.length = 0;
	for (size_t i = 0; i < file.length; i++)
		if (file.bytes[i])
			text_splice(&copy, copy.length, 0, &file.bytes[i], 1);

	text_set(&seen, " ");
	ends = strchr(copy.bytes, '\n') ? "\n" : "\r";
	while ((line = strsep(&rest, ends))) {
		const bool has_cr = strchr(line, '\r');
		bool has_message, is_made;
		const char *name;

		sprintf(place, "persist-ctl: f.conf:%u: ", ++number);
		has_message = strstr(said.err, place);
		line += strncmp(line, BYTE_ORDER_MARK, 3) ? 0 : 3;
		name = take_word(&line, SEPARATORS);
		if (!name || *name == '#') {
			check(!has_message || (has_cr && strstr(said.err, "part of a comment")),
			      "line %u says nothing, but: %s", number, said.err);
			continue;
		}
		snprintf(place, sizeof(place), " %.100s ", name);
		is_made = exists(PMU "/instances", name) && !strstr(seen.bytes, place);
		check(is_made || has_message, "line %u was passed over: %s", number, said.err);
		if (is_made)
			text_add(&seen, place + 1);
		made += is_made;
		fuzz.accepted += is_made && !has_message;
		fuzz.refused += has_message;
	}
	return made;
}

static bool has_error(void)
{
	for (const char *line = said.err; *line; line = strchr(line, '\n') + 1) {
		unsigned int number;
		int at = 0, found = sscanf(line, "persist-ctl: f.conf:%u: %n", &number, &at);

		check(found == 1 && at, "a message names no line: %s", line);
		if (strncmp(line + at, "skipping ", 9) && strncmp(line + at, "leaving out ", 12) &&
		    !memmem(line, strcspn(line, "\n"), "is a blank;", 11))
			return true;
	}
	return false;
}

int main(int argc, char **argv)
{
	static const char *const shells[] = { "sh", "dash", "bash" };

	if (argc < 4)
		errx(2, "usage: fuzz-config ROUNDS PERSIST-CTL DEFINITION...");
	fuzz.input = &file;
	while (next_round(atol(argv[1]), "lines accepted", "with a message")) {
		const char *shell = shells[fuzz.round % COUNT_OF(shells)];
		char *names, kept[128];
		int status;

		make_file(argv + 3, argc - 3);
		status = run((const char *[]){ shell, argv[2], "apply", "f.conf", NULL });
		check(status == has_error(), "%s: status %d after: %s", shell, status, said.err);
		check(check_lines() == count_entries(PMU "/instances"), "an event that no line names");
		check(exists(PMU "/instances", "last"), "%s stopped halfway: %s", shell, said.err);

		/* An event that is kept means the same as its line. */
		run((const char *[]){ shell, argv[2], "apply", "--dry-run", "f.conf",
				      one_in(2) ? "--update" : NULL, NULL });
		check(count_entries(".") == 3, "%s ran some of the text", shell);
		names = slurp(PMU "/detached", NULL);
		for (char *rest = names, *name; (name = take_word(&rest, "\n"));) {
			snprintf(kept, sizeof(kept), "keep %s\n", name);
			check(strstr(said.out, kept), "%s is not what its line says: %s", name,
			      said.err);
			release(name);
		}
		free(names);
		check(!count_entries(PMU "/instances"), "an event was left undetached");
	}
	return 0;
}
