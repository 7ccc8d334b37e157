/* SPDX-License-Identifier: GPL-2.0 */
/* Shared by the fuzz-* programs: rounds, seeded choices, mutation of text, and files. */
#ifndef TEST_FUZZ_H
#define TEST_FUZZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define PMU "/sys/bus/event_source/devices/persistent"
#define COUNT_OF(array) (sizeof(array) / sizeof(*(array)))
#define PICK(array) ((array)[below(COUNT_OF(array))])
#define TEXT_ROOM 16384
/* bats shows what goes there at once. */
#define PROGRESS_FD 3

struct text {
	size_t length;
	char bytes[TEXT_ROOM + 1];
};

extern struct fuzz {
	unsigned long seed, round, accepted, refused;
	unsigned short state[3];
	const struct text *input;	/* shown after a failure */
} fuzz;

static inline uint32_t below(uint32_t limit)
{
	return nrand48(fuzz.state) % limit;
}

static inline bool one_in(uint32_t n)
{
	return !below(n);
}

/* Mostly small, or next to a power of two or its negative. */
uint64_t odd_number(void);

void __attribute__((noreturn, format(printf, 1, 2))) fail(const char *format, ...);

#define check(condition, ...) ((condition) ? (void)0 : fail(__VA_ARGS__))

/*
 * There are @quick rounds, and with STRESS more until their share of it is spent. A round's
 * choices depend only on the seed and its number. @good and @bad name the two outcomes.
 */
bool next_round(unsigned long quick, const char *good, const char *bad);

/* Replaces @cut bytes at @at, if there is room. */
void text_splice(struct text *text, size_t at, size_t cut, const char *with, size_t n);

void text_add(struct text *text, const char *more);
void text_set(struct text *text, const char *to);

/* Cuts the next word off *@rest; NULL after the last. */
char *take_word(char **rest, const char *separators);

/* @words end with NULL. One that starts with a newline goes to the end of a line. */
void insert_word(struct text *text, const char *const *words);

/* One change. @words are those that mean something to the parser. */
void mutate(struct text *text, const char *const *words);

/* The whole file, to be freed. @length may be NULL. */
char *slurp(const char *path, size_t *length);

/* Returns 0 or an errno. */
int write_all(int fd, const char *bytes, size_t length);

int put_file(const char *path, const char *bytes, size_t length);
bool exists(const char *folder, const char *name);
unsigned int count_entries(const char *folder);
void release(const char *name);

/* What a command printed; valid until the next one runs. */
extern struct said {
	char *out, *err;
	size_t out_length;
} said;

/* Returns the exit status, which must be 0, or 1 with a message. */
int run(const char *const *argv);

#endif
