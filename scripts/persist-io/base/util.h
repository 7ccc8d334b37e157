/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_BASE_UTIL_H
#define PERSIST_IO_BASE_UTIL_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s64 s64;

#define __printf(format_arg, first_arg) __attribute__((__format__(printf, format_arg, first_arg)))
#define __noreturn __attribute__((__noreturn__))

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define NSEC_PER_SEC 1000000000ULL
#define EXIT_USAGE 2

/* The room for a thread's name, with its NUL. */
#define COMM_SIZE 16

/* Messages carry persist-ctl's name, since that is what the user ran. */
void __printf(1, 2) note(const char *format, ...);
void __noreturn __printf(1, 2) die(const char *format, ...);

/* Until it is called again with NULL, note() hands its texts to @keep and prints nothing. */
void divert_notes(void (*keep)(void *context, const char *text), void *context);

/* These exit when memory runs out. */
void *xcalloc(size_t count, size_t size);
void *xreallocarray(void *old, size_t count, size_t size);
/* Lengthens a table of *@count elements to @wanted, with zeros. */
void *xextend(void *table, u32 *count, u32 wanted, size_t size);
void *xcopy(const void *bytes, size_t size);
char *xstrdup(const char *text);
__printf(1, 2) char *xasprintf(const char *format, ...);

/*
 * A whole file with a NUL after it, to be freed; or NULL, with errno set.
 * @length may be NULL.
 */
char *read_file(int dir, const char *path, size_t *length);

/* Cuts the next line off *@text, in place. NULL at the end. */
char *next_line(char **text);

/* Whether the error only means that this user has no access. */
bool is_denied(int error);

static inline const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}

/* What follows @key in @word, or NULL. */
static inline const char *value_of(const char *word, const char *key)
{
	return strncmp(word, key, strlen(key)) ? NULL : word + strlen(key);
}

/* The first of @keys that @word starts with, or NULL. */
static inline const char *key_among(const char *word, const char *const *keys, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (value_of(word, keys[i]))
			return keys[i];
	return NULL;
}

/* Tracepoint fields need not be aligned. */
static inline u32 load_u32(const void *from)
{
	u32 value;

	memcpy(&value, from, sizeof(value));
	return value;
}

static inline u64 load_u64(const void *from)
{
	u64 value;

	memcpy(&value, from, sizeof(value));
	return value;
}

#endif
