// SPDX-License-Identifier: GPL-2.0
/*
 * fuzz-text definitions ROUNDS DEFINITION...
 * fuzz-text detached ROUNDS
 *
 * Write mutations of the definitions to "create" and the control device, or
 * mutated words to "detached", and check what each write has done.
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_persistent.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/fuzz.h"

#define CONTROL "/dev/persistent-control"
#define SEPARATORS " \t\r\n,"

static struct text input;

/* The module takes these for the end of a command, or for a cut in one; see interface.md. */
static void make_one_command(struct text *text)
{
	bool is_long = text->length >= 1000;

	for (size_t i = 0; is_long && i < text->length; i++)
		if (text->bytes[i] == '\n')
			text->bytes[i] = ' ';
	if (text->length == TEXT_ROOM)
		text->length--;
	if (is_long || !text->length || !one_in(4))
		text_add(text, "\n");
}

/* Returns the write's errno, having checked that just a refusal is logged. */
static int submit(int fd, const struct text *text)
{
	int error;
	char *log;

	check(!put_file(PMU "/error_log", "\n", 1), "cannot empty error_log");
	error = write_all(fd, text->bytes, text->length);
	log = slurp(PMU "/error_log", NULL);
	if (error) {
		const char *cause = strstr(log, "error: ");

		check(cause && cause[7] > ' ' && cause[7] != ':', "%s, and no cause: %s",
		      strerror(error), log);
		for (const char *c = log; *c; c++)
			check(*c == '\n' || (*c >= ' ' && *c <= '~'), "unprintable log: %s", log);
	} else {
		check(!*log, "accepted, but logged: %s", log);
	}
	free(log);
	return error;
}

static unsigned int count_files(void)
{
	return count_entries(PMU "/instances") + count_entries(PMU "/events") +
	       count_entries("/dev/persistent");
}

static int compare_words(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* What defines the event, as sorted words: the order of triggers means nothing. */
static void describe(const char *name, struct text *definition, struct text *all)
{
	static const char *const files[] = { "definition", "mode", "buffer_size", "cpus" };
	static char *words[TEXT_ROOM];
	char path[256];

	text_set(all, "");
	for (size_t i = 0; i < COUNT_OF(files); i++) {
		char *text;
		size_t n = 0, length;

		snprintf(path, sizeof(path), PMU "/instances/%.100s/%s", name, files[i]);
		text = slurp(path, &length);
		check(length && text[length - 1] == '\n', "%s is cut short: %s", path, text);
		if (!i)
			text_set(definition, text);
		for (char *rest = text, *word; (word = take_word(&rest, "\n "));)
			words[n++] = word;
		qsort(words, n, sizeof(*words), compare_words);
		for (size_t j = 0; j < n; j++) {
			text_add(all, words[j]);
			text_add(all, " ");
		}
		free(text);
	}
}

/* If the event is made, describe it and end it. Returns the write's errno. */
static int try_definition(const struct text *text, struct text *definition, struct text *all)
{
	struct persistent_refusal why = { .size = sizeof(why) };
	const char *start = text->bytes + strspn(text->bytes, SEPARATORS);
	bool by_control = one_in(2);
	int fd = open(by_control ? CONTROL : PMU "/create", O_WRONLY), error;
	char name[100];

	check(fd >= 0, "open: %m");
	snprintf(name, sizeof(name), "%.*s", (int)strcspn(start, SEPARATORS), start);
	error = submit(fd, text);
	if (by_control)
		check(!ioctl(fd, PERSISTENT_IOC_REFUSAL, &why) && (int)why.error == error &&
		      !*why.cause == !error, "errno %d, but refusal %u: %s", error, why.error,
		      why.cause);
	if (!error)
		describe(name, definition, all);
	if (!error && !by_control)
		release(name);
	close(fd);
	return error;
}

static void fuzz_definitions(unsigned long rounds, char **seeds, int nr_seeds)
{
	static const char *const words[] = {
		"size=4k", "size=1MiB", "size=", "size=17179869184G", "mode=keep", "mode=count",
		"period=3", "freq=10", "cpus=0", "cpus=0-1,1", "cpus=1-0", "1", "callchain",
		"disabled", "freeze_on=warn", "freeze_on=", "freeze_on=1:3", "cs", "1:0x3", "faults",
		"LLC-load-misses", "4294967296:1", ":", "sched:", "%s%n", NULL
	};
	static struct text definition, unused, first, second;
	unsigned int files = count_files();

	while (next_round(rounds, "accepted", "refused")) {
		bool is_valid = fuzz.round <= (unsigned long)nr_seeds;
		int error;

		text_set(&input, seeds[is_valid ? fuzz.round - 1 : below(nr_seeds)]);
		for (int n = is_valid ? 0 : 1 + one_in(3) * below(5); n; n--)
			mutate(&input, words);
		/* A clock at a wild rate would leave an emulated guest no time for us. */
		if (strstr(input.bytes, "period=") || strstr(input.bytes, "freq="))
			text_add(&input, " disabled");
		make_one_command(&input);

		error = try_definition(&input, &definition, &first);
		check(!error || !is_valid, "a valid definition got %s", strerror(error));
		fuzz.refused += !!error;
		fuzz.accepted += !error;
		if (!error) {
			check(!try_definition(&definition, &unused, &second),
			      "refused as read back: %s", definition.bytes);
			check(!strcmp(first.bytes, second.bytes), "'%s' came back as '%s'",
			      first.bytes, second.bytes);
		}
		check(count_files() == files, "files were left behind");
	}
}

static const char *const names[] = { "a", "ab", "B-1", "a_" };

/* The rules of interface.md, on a set with a bit for each name. */
static int model_detached(const struct text *text, unsigned int *set)
{
	static struct text copy;
	unsigned int staged = *set;

	if (strlen(text->bytes) + 1 < text->length)
		return -EINVAL;
	copy = *text;
	for (char *rest = copy.bytes, *word; (word = take_word(&rest, SEPARATORS));) {
		bool drop = *word == '!';
		size_t i = 0;

		while (i < COUNT_OF(names) && strcmp(word + drop, names[i]))
			i++;
		if (i == COUNT_OF(names))
			return -ENOENT;
		if (drop && !(staged & 1U << i))
			return -EINVAL;
		staged = drop ? staged & ~(1U << i) : staged | 1U << i;
	}
	*set = staged;
	return 0;
}

static void fuzz_detached(unsigned long rounds)
{
	static const char *const words[] = { "a", "!a", "ab", "!B-1", "b-1", "!", "!!a", "..", NULL };
	int control = open(CONTROL, O_WRONLY);
	static struct text wanted;
	unsigned int set = 0;

	for (size_t i = 0; i < COUNT_OF(names); i++)
		check(dprintf(control, "%s dummy mode=count\n", names[i]) > 0, "create: %m");

	while (next_round(rounds, "accepted", "refused")) {
		int fd = open(PMU "/detached", O_WRONLY), error, expected;
		char *listed;

		text_set(&input, "");
		for (int n = 1 + below(4); n; n--) {
			text_add(&input, one_in(3) ? " !" : " ");
			text_add(&input, PICK(names));
		}
		for (int n = below(3); n; n--)
			mutate(&input, words);
		make_one_command(&input);

		expected = -model_detached(&input, &set);
		error = submit(fd, &input);
		close(fd);
		check(error == expected, "errno %d, not %d", error, expected);
		fuzz.refused += !!error;
		fuzz.accepted += !error;

		listed = slurp(PMU "/detached", NULL);
		text_set(&wanted, "\n");
		text_add(&wanted, listed);
		for (size_t i = 0; i < COUNT_OF(names); i++) {
			char line[16];

			sprintf(line, "\n%s\n", names[i]);
			check(!strstr(wanted.bytes, line) == !(set & 1U << i),
			      "%s is wrong in the list: %s", names[i], listed);
		}
		free(listed);
	}
	close(control);
}

int main(int argc, char **argv)
{
	fuzz.input = &input;
	if (argc > 3 && !strcmp(argv[1], "definitions"))
		fuzz_definitions(atol(argv[2]), argv + 3, argc - 3);
	else if (argc == 3 && !strcmp(argv[1], "detached"))
		fuzz_detached(atol(argv[2]));
	else
		errx(2, "usage: fuzz-text definitions ROUNDS DEFINITION... | detached ROUNDS");
	return 0;
}
