// SPDX-License-Identifier: GPL-2.0
/*
 * fuzz-cursor ROUNDS COMMAND...
 *
 * Run the command with mutations of the file "cursor", which it must name. It is
 * to print a line of JSON for each record of one event, all in ring 0, and end.
 */
#define _GNU_SOURCE
#include <err.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/fuzz.h"

static struct text file;

static void add_checksum(struct text *text)
{
	uint32_t sum = ~0U;
	char line[32];

	for (size_t i = 0; i < 8 * text->length; i++)
		sum = sum >> 1 ^ ((sum ^ text->bytes[i / 8] >> i % 8) & 1) * 0xedb88320;
	sprintf(line, "crc32 %08x\n", ~sum);
	text_add(text, line);
}

static unsigned long count_records(void)
{
	unsigned long n = 0;

	for (const char *line = said.out; *line; line = strchr(line, '\n') + 1)
		n += !!strncmp(line, "{\"lost\"", 7);
	return n;
}

int main(int argc, char **argv)
{
	static const char *const words[] = {
		"\nring 1 0 0 0", "\nring 0 1 0 0", "\nring 65535 1 1 1", "\nring 65536 0 0 0",
		"\nevent other boot 1 2", "\nevent $(>ran) `>ran` 0 0", "\ncrc32 00000000", "\n",
		"18446744073709551616", "-1", "0", "%s%n", NULL
	};
	const char *const *command = (const char *const *)argv + 2;
	char *saved, *rest, *event, finished[256], resumed[256];
	static struct text valid;
	unsigned long total;

	if (argc < 5)
		errx(2, "usage: fuzz-cursor ROUNDS COMMAND...");
	check(!run(command), "with no cursor: %s", said.err);
	total = count_records();
	saved = slurp("cursor", NULL);
	rest = strchr(saved, '\n');
	event = take_word(&rest, "\n");
	check(total && event, "no records");
	snprintf(resumed, sizeof(resumed), "\n%s\nring 0 ", event);
	snprintf(finished, sizeof(finished), "\n%s\nring 0 %lu 0 0\n", event, total);

	fuzz.input = &file;
	while (next_round(atol(argv[1]), "accepted", "refused")) {
		bool has_checksum = !one_in(5);
		const char *place;
		size_t length;
		char *after;

		valid.length = sprintf(valid.bytes, "persist-ctl cursor 1%s%u 0 0\n%s", resumed,
				       below(total + 1), "event gone 0-0 7 1000\nring 2 30 4 5\n");
		if (!has_checksum)
			add_checksum(&valid);
		file = valid;
		for (int n = fuzz.round == 1 ? 0 : 1 + one_in(5); n; n--)
			mutate(&file, words);
		if (has_checksum)
			add_checksum(&file);
		check(!put_file("cursor", file.bytes, file.length), "cannot write the cursor");

		if (run(command)) {
			after = slurp("cursor", &length);
			check(fuzz.round > 1 && strstr(said.err, "cursor"), "refused: %s", said.err);
			check(!said.out_length, "refused, but printed records");
			check(length == file.length && !memcmp(after, file.bytes, length),
			      "refused, but changed the file");
			fuzz.refused++;
		} else {
			after = slurp("cursor", NULL);
			check(has_checksum || !file.length || !strcmp(file.bytes, valid.bytes),
			      "took a wrong checksum");
			place = strstr(file.bytes, resumed);
			check(!place || count_records() ==
			      total - strtoul(place + strlen(resumed), NULL, 10),
			      "%lu of %lu records", count_records(), total);
			check(strstr(after, finished), "saved %s", after);
			fuzz.accepted++;
		}
		free(after);
		check(count_entries(".") == 3, "a file was left behind");
	}
	free(saved);
	return 0;
}
