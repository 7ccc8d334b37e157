// SPDX-License-Identifier: GPL-2.0
/*
 * fuzz-text definitions ROUNDS DEFINITION...
 * fuzz-text changes ROUNDS WORDS CHANGE...
 * fuzz-text marks ROUNDS WORDS
 * fuzz-text detached ROUNDS
 *
 * Write mutations of the definitions to "create" and the control device, give
 * mutated changes or marks to an event made of WORDS, or write mutated words to
 * "detached", and check what each has done.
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

static const char *const known_words[] = {
	"size=4k", "size=1MiB", "size=", "size=17179869184G", "mode=keep", "mode=count",
	"period=3", "freq=10", "cpus=0", "cpus=0-1,1", "cpus=1-0", "1", "callchain",
	"survive", "disabled", "freeze_on=warn", "freeze_on=", "freeze_on=1:3", "cs", "1:0x3", "faults",
	"LLC-load-misses", "4294967296:1", ":", "sched:", "%s%n",
	"filter=(cpu == 1)", "filter=(comm ~ \"a,[b)]*\")", "filter=(", "filter=()", "filter=", "(",
	")", "\"", "'", "&&", "||", "cgroup=/a//b/", "cgroup=\"a b\"", "cgroup=..", "cgroup=", "pid=1",
	"pid=0", "software/config=3/", "software/", "/", "mem:0x1000/4:w", "kprobe:", "uprobe:/:0x0",
	"(a=$retval)", "+0(", ":string", "!", "!cs", "!freeze_on=warn", "persistent:mark", NULL
};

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
	static struct text definition, unused, first, second;
	unsigned int files = count_files();

	while (next_round(rounds, "accepted", "refused")) {
		bool is_valid = fuzz.round <= (unsigned long)nr_seeds;
		int error;

		text_set(&input, seeds[is_valid ? fuzz.round - 1 : below(nr_seeds)]);
		for (int n = is_valid ? 0 : 1 + one_in(3) * below(5); n; n--)
			mutate(&input, known_words);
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

#define LIVE "live"

/* Returns the control file that holds it. @command gets its id. */
static int make_live(const char *words, struct persistent_command *command)
{
	int control = open(CONTROL, O_WRONLY);
	char *id;

	check(dprintf(control, LIVE " %s\n", words) > 0, "create: %m");
	id = slurp(PMU "/instances/" LIVE "/id", NULL);
	*command = (struct persistent_command){ .size = sizeof(*command), .id = atoi(id) };
	free(id);
	return control;
}

static unsigned long long read_live(const char *file)
{
	char path[128], *text;
	unsigned long long value;

	snprintf(path, sizeof(path), PMU "/instances/" LIVE "/%s", file);
	text = slurp(path, NULL);
	value = strtoull(text, NULL, 10);
	free(text);
	return value;
}

/* Gives the input by an ioctl. Returns its errno, having checked that a refusal has a cause. */
static int give(int control, unsigned long request, struct persistent_command command, __u32 flags)
{
	struct persistent_refusal why = { .size = sizeof(why) };
	int error;

	command.flags = flags;
	command.text = (uintptr_t)input.bytes;
	command.length = input.length;
	error = ioctl(control, request, &command) ? errno : 0;
	check(!ioctl(control, PERSISTENT_IOC_REFUSAL, &why) && (int)why.error == error &&
	      !*why.cause == !error && why.place <= input.length + 1,
	      "errno %d, but refusal %u at %u: %s", error, why.error, why.place, why.cause);
	return error;
}

static void check_unchanged(const struct text *before, unsigned long long memory, const char *by)
{
	static struct text unused, now;

	describe(LIVE, &unused, &now);
	check(!strcmp(now.bytes, before->bytes), "%s made '%s' of '%s'", by, now.bytes, before->bytes);
	check(read_live("memory") == memory, "%s changed its memory", by);
}

/* Whatever changes have made of it, its definition must make its like. */
static void check_twin(void)
{
	static struct text definition, first, second;
	int error;

	describe(LIVE, &definition, &first);
	/* The last letter, so that the name keeps its place among the sorted words. */
	definition.bytes[strlen(LIVE) - 1] = 'f';
	error = try_definition(&definition, &definition, &second);
	check(!error || error == ENOMEM, "refused as read back: %s", definition.bytes);
	for (char *name = second.bytes; !error && (name = strstr(name, "livf "));)
		name[strlen(LIVE) - 1] = 'e';
	check(error || !strcmp(first.bytes, second.bytes), "'%s' came back as '%s'", first.bytes,
	      second.bytes);
}

static int write_change(void)
{
	int fd = open(PMU "/instances/" LIVE "/change", O_WRONLY), error = submit(fd, &input);

	close(fd);
	return error;
}

/* Each round has an event of its own, so that it can be repeated alone. */
static void fuzz_changes(unsigned long rounds, const char *words, char **seeds, int nr_seeds)
{
	static struct text unused, before;
	unsigned int files = count_files();

	while (next_round(rounds, "accepted", "refused")) {
		bool is_valid = fuzz.round <= (unsigned long)nr_seeds;
		struct persistent_command command;
		int control = make_live(words, &command);

		for (int left = is_valid ? 1 : 4; left; left--) {
			unsigned long long memory = read_live("memory");
			int foretold, error;

			text_set(&input, seeds[is_valid ? fuzz.round - 1 : below(nr_seeds)]);
			for (int n = is_valid ? 0 : below(3); n; n--)
				mutate(&input, known_words);
			make_one_command(&input);

			describe(LIVE, &unused, &before);
			foretold = give(control, PERSISTENT_IOC_CHANGE, command, PERSISTENT_COMMAND_TRY);
			check_unchanged(&before, memory, "a try");
			/* A file takes a final NUL, and the ioctl none. */
			if (one_in(2) && strlen(input.bytes) == input.length)
				error = write_change();
			else
				error = give(control, PERSISTENT_IOC_CHANGE, command, 0);
			check(error == foretold, "errno %d, but %d for the try", error, foretold);
			check(!error || !is_valid, "a valid change got %s", strerror(error));
			fuzz.refused += !!error;
			fuzz.accepted += !error;
			if (error)
				check_unchanged(&before, memory, "a refusal");
		}
		check_twin();
		close(control);
		check(count_files() == files, "files were left behind");
	}
}

/* Nothing else may write to the event. */
static void fuzz_marks(unsigned long rounds, const char *words)
{
	struct persistent_command command;
	int control = make_live(words, &command);

	while (next_round(rounds, "accepted", "refused")) {
		int expected = 0, error;
		size_t length;

		input.length = one_in(3) ? PERSISTENT_MARK_MAX - 2 + below(5) : below(20);
		memset(input.bytes, 'x', input.length);
		input.bytes[input.length] = '\0';
		for (int n = below(3); n; n--)
			mutate(&input, known_words);
		if (one_in(3))
			text_add(&input, "\n");

		length = input.length - (input.length && input.bytes[input.length - 1] == '\n');
		if (length > PERSISTENT_MARK_MAX)
			expected = E2BIG;
		else if (!length || memchr(input.bytes, '\0', length))
			expected = EINVAL;
		error = give(control, PERSISTENT_IOC_MARK, command, 0);
		check(error == expected, "errno %d, not %d", error, expected);
		fuzz.refused += !!error;
		fuzz.accepted += !error;
		check(read_live("written") == fuzz.accepted, "%llu records for %lu marks",
		      read_live("written"), fuzz.accepted);
	}
	close(control);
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
	else if (argc > 4 && !strcmp(argv[1], "changes"))
		fuzz_changes(atol(argv[2]), argv[3], argv + 4, argc - 4);
	else if (argc == 4 && !strcmp(argv[1], "marks"))
		fuzz_marks(atol(argv[2]), argv[3]);
	else if (argc == 3 && !strcmp(argv[1], "detached"))
		fuzz_detached(atol(argv[2]));
	else
		errx(2, "usage: fuzz-text definitions|changes|marks|detached ROUNDS [WORDS]...");
	return 0;
}
