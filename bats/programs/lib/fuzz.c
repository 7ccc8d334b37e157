// SPDX-License-Identifier: GPL-2.0
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "lib/fuzz.h"

struct fuzz fuzz;
struct said said;

uint64_t odd_number(void)
{
	uint64_t n;

	switch (below(4)) {
	case 0:
		return below(10);
	case 1:
		n = 1ULL << below(64);
		return n + below(3) - 1;
	case 2:
		return -(1ULL << below(20));
	default:
		n = (uint64_t)jrand48(fuzz.state) << 32;
		return n ^ nrand48(fuzz.state);
	}
}

void fail(const char *format, ...)
{
	va_list args;

	printf("SEED=%lu, round %lu: ", fuzz.seed, fuzz.round);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	printf("\n%s", fuzz.input ? "input: " : "");
	for (size_t i = 0; fuzz.input && i < fuzz.input->length; i++) {
		unsigned char c = fuzz.input->bytes[i];

		printf(c < ' ' || c > '~' || c == '\\' ? "\\x%02x" : "%c", c);
	}
	putchar('\n');
	exit(1);
}

static void tell_progress(const char *good, const char *bad)
{
	dprintf(PROGRESS_FD, "# %s, SEED=%lu: %lu %s, %lu %s\n", program_invocation_short_name,
		fuzz.seed, fuzz.accepted, good, fuzz.refused, bad);
}

bool next_round(unsigned long quick, const char *good, const char *bad)
{
	static time_t end, next_word;
	struct timespec now;
	uint64_t mixed;

	clock_gettime(CLOCK_MONOTONIC, &now);
	if (!fuzz.round) {
		fuzz.seed = strtoul(getenv("SEED") ?: "1", NULL, 0);
		end = now.tv_sec + atol(getenv("STRESS") ?: "") / 20;
		next_word = now.tv_sec + 20;
		/* For a run that ends in bats's timeout. */
		printf("SEED=%lu\n", fuzz.seed);
		fflush(stdout);
	}
	if (fuzz.round >= quick && now.tv_sec >= end) {
		fuzz.input = NULL;
		tell_progress(good, bad);
		check(fuzz.accepted && fuzz.refused, "every input had the same outcome");
		return false;
	}
	if (now.tv_sec >= next_word) {
		tell_progress(good, bad);
		next_word = now.tv_sec + 20;
	}
	mixed = (fuzz.seed << 32) + ++fuzz.round;
	for (int i = 0; i < 3; i++)
		mixed = (mixed ^ mixed >> 29) * 6364136223846793005ULL;
	memcpy(fuzz.state, (char *)&mixed + 2, sizeof(fuzz.state));
	return true;
}

void text_splice(struct text *text, size_t at, size_t cut, const char *with, size_t n)
{
	if (text->length - cut + n > TEXT_ROOM)
		return;
	memmove(text->bytes + at + n, text->bytes + at + cut, text->length - at - cut);
	memcpy(text->bytes + at, with, n);
	text->length += n - cut;
	text->bytes[text->length] = '\0';
}

void text_add(struct text *text, const char *more)
{
	text_splice(text, text->length, 0, more, strlen(more));
}

void text_set(struct text *text, const char *to)
{
	text->length = 0;
	text_add(text, to);
}

char *take_word(char **rest, const char *separators)
{
	char *word;

	do {
		word = strsep(rest, separators);
	} while (word && !*word);
	return word;
}

void insert_word(struct text *text, const char *const *words)
{
	size_t at = below(text->length + 1), n = 0;
	const char *word;

	while (words[n])
		n++;
	word = words[below(n)];
	if (!one_in(8))
		at += strcspn(text->bytes + at, *word == '\n' ? "\n" : "\n ");
	text_splice(text, at, 0, word, strlen(word));
	if (*word != '\n' && !one_in(8))
		text_splice(text, at, 0, " ", 1);
}

void mutate(struct text *text, const char *const *words)
{
	static const char marks[] = " \t\r\n,:=-+!#?*@[]/\\'\"%$;0019KkMx\x7f\x81\xa0\xff";
	size_t at = below(text->length + 1), left = text->length - at, n;
	size_t span = below((left < 24 ? left : 24) + 1);
	char piece[5000];

	switch (below(13)) {
	case 0:
		piece[0] = below(256);
		text_splice(text, at, !!left, piece, 1);
		break;
	case 1:
		text_splice(text, at, left && one_in(2), &PICK(marks), 1);
		break;
	case 2:
		text_splice(text, at, one_in(4) ? left : span, "", 0);
		break;
	case 3:
		memcpy(piece, text->bytes + at, span);
		text_splice(text, below(text->length + 1), 0, piece, span);
		break;
	case 4:
		n = 1 + below(one_in(4) ? sizeof(piece) : 300);
		memset(piece, left ? text->bytes[at] : ' ', n);
		text_splice(text, at, 0, piece, n);
		break;
	case 5:
	case 6:
		at += strcspn(text->bytes + at, "0123456789");
		n = sprintf(piece, "%llu", (unsigned long long)odd_number());
		text_splice(text, at, strspn(text->bytes + at, "0123456789"), piece, n);
		break;
	default:
		insert_word(text, words);
	}
}

char *slurp(const char *path, size_t *length)
{
	size_t used = 0, room = 4096;
	int fd = open(path, O_RDONLY);
	char *bytes = NULL;
	ssize_t got;

	check(fd >= 0, "%s: %m", path);
	do {
		if (!bytes || used == room) {
			room *= 2;
			/* cppcheck-suppress memleakOnRealloc */
			bytes = realloc(bytes, room + 1);
			check(bytes, "out of memory");
		}
		got = read(fd, bytes + used, room - used);
		check(got >= 0, "%s: %m", path);
		used += got;
	} while (got);
	close(fd);
	bytes[used] = '\0';
	if (length)
		*length = used;
	return bytes;
}

int write_all(int fd, const char *bytes, size_t length)
{
	for (size_t done = 0; done < length;) {
		ssize_t wrote = write(fd, bytes + done, length - done);

		if (wrote < 0)
			return errno;
		done += wrote;
	}
	return 0;
}

int put_file(const char *path, const char *bytes, size_t length)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600), error;

	check(fd >= 0, "%s: %m", path);
	error = write_all(fd, bytes, length);
	close(fd);
	return error;
}

bool exists(const char *folder, const char *name)
{
	char path[256];

	snprintf(path, sizeof(path), "%s/%.100s", folder, name);
	return *name && *name != '.' && !strchr(name, '/') && !access(path, F_OK);
}

unsigned int count_entries(const char *folder)
{
	DIR *dir = opendir(folder);
	unsigned int n = 0;

	/* cppcheck-suppress readdirCalled */
	for (const struct dirent *entry; dir && (entry = readdir(dir));)
		n += *entry->d_name != '.';
	if (dir)
		closedir(dir);
	return n;
}

void release(const char *name)
{
	char word[128];

	snprintf(word, sizeof(word), "!%.100s\n", name);
	check(!put_file(PMU "/detached", word, strlen(word)), "cannot release %s", name);
}

int run(const char *const *argv)
{
	const int flags = O_WRONLY | O_CREAT | O_TRUNC;
	posix_spawn_file_actions_t files;
	int status;
	pid_t pid;

	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_addopen(&files, 0, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&files, 1, "out", flags, 0600);
	posix_spawn_file_actions_addopen(&files, 2, "err", flags, 0600);
	check(!posix_spawnp(&pid, argv[0], &files, NULL, (char *const *)argv, environ) &&
	      waitpid(pid, &status, 0) == pid, "cannot start %s", argv[0]);
	posix_spawn_file_actions_destroy(&files);

	free(said.out);
	free(said.err);
	said.out = slurp("out", &said.out_length);
	said.err = slurp("err", NULL);
	check(WIFEXITED(status) && WEXITSTATUS(status) <= !!*said.err,
	      "%s %s: wait status %#x: %s", argv[1], argv[2], status, said.err);
	for (const char *line = said.err; *line; line = strchrnul(line, '\n'), line += !!*line)
		check(!strncmp(line, "persist-ctl: ", 13), "not a message of ours: %s", line);
	return WEXITSTATUS(status);
}
