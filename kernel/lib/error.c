// SPDX-License-Identifier: GPL-2.0
/*
 * Refusals, and the log of the last ones that error_log shows.
 */
#include <linux/ctype.h>
#include <linux/mutex.h>
#include <linux/sched/clock.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "lib/error.h"
#include "lib/text.h"

#define LOG_ENTRIES	16
#define ENTRY_SIZE	768
/* A command can be many pages long, so only the word's surroundings are kept. */
#define EXCERPT_BEFORE	60
#define EXCERPT_SIZE	140

/* Static, so that running out of memory can be logged too. */
static char entries[LOG_ENTRIES][ENTRY_SIZE];
static unsigned int oldest;
static DEFINE_MUTEX(log_lock);

/* The log ends up on terminals, and its text comes from users. */
static char printable(char c)
{
	if (c == '\t' || c == '\r' || c == '\n')
		return ' ';
	return isascii(c) && isprint(c) ? c : '?';
}

static void copy_printable(char *to, const char *from, size_t size)
{
	size_t len;

	for (len = 0; len < size - 1 && from[len]; len++)
		to[len] = printable(from[len]);
	while (len && to[len - 1] == ' ')
		len--;
	to[len] = '\0';
}

/* Describe a fault. @word may be NULL. Returns @err, which is negative. */
int persistent_refuse(struct persistent_refusal *why, int err, const char *word,
		      const char *fmt, ...)
{
	va_list args;

	why->error = -err;
	why->place = 0;
	copy_printable(why->word, word ?: "", sizeof(why->word));
	va_start(args, fmt);
	vsnprintf(why->cause, sizeof(why->cause), fmt, args);
	va_end(args);
	/* It may quote a part of the word. */
	copy_printable(why->cause, why->cause, sizeof(why->cause));
	return err;
}

int persistent_refuse_nomem(struct persistent_refusal *why, const char *word)
{
	return persistent_refuse(why, -ENOMEM, word, "the kernel is out of memory");
}

/* Where the fault is in @command, or else its word, as copy_printable() left that; or -1. */
static long find_fault(const char *command, const struct persistent_refusal *why)
{
	size_t len = strlen(why->word), i;
	const char *at = command;

	if (why->place)
		return min_t(size_t, why->place - 1, strlen(command));
	for (; len && *at; at += strcspn(at, PERSISTENT_SEPARATORS)) {
		at += strspn(at, PERSISTENT_SEPARATORS);
		for (i = 0; i < len && at[i] && printable(at[i]) == why->word[i]; i++)
			;
		/* A long word has been cut, and perhaps lost blanks at its new end. */
		if (i == len &&
		    (len == sizeof(why->word) - 1 || strchr(PERSISTENT_SEPARATORS, at[i])))
			return at - command;
	}
	return -1;
}

/* @command may be NULL, for a request that is not text. */
void persistent_error_log(const struct persistent_refusal *why, const char *command)
{
	u64 now = local_clock();
	char *entry;
	int len;

	mutex_lock(&log_lock);
	entry = entries[oldest];
	oldest = (oldest + 1) % LOG_ENTRIES;

	len = scnprintf(entry, ENTRY_SIZE, "[%5llu.%06llu] persistent: error: %s",
			now / NSEC_PER_SEC, now % NSEC_PER_SEC / NSEC_PER_USEC, why->cause);
	len += scnprintf(entry + len, ENTRY_SIZE - len, why->word[0] ? ": '%s'\n" : "%s\n",
			 why->word);
	if (command) {
		long at = find_fault(command, why);
		long skip = max(at - EXCERPT_BEFORE, 0L);
		char excerpt[EXCERPT_SIZE];

		copy_printable(excerpt, command + skip, sizeof(excerpt));
		len += scnprintf(entry + len, ENTRY_SIZE - len, "  Command: %s%s%s\n",
				 skip ? "..." : "", excerpt,
				 strlen(command + skip) > sizeof(excerpt) ? "..." : "");
		if (at >= 0)
			scnprintf(entry + len, ENTRY_SIZE - len, "%*s^\n",
				  (int)(strlen("  Command: ") + (skip ? 3 : 0) + at - skip), "");
	}
	mutex_unlock(&log_lock);
}

/* For a request from the kernel, of which no user would otherwise hear. */
void persistent_error_announce(const char *who, const struct persistent_refusal *why,
			       const char *command)
{
	char excerpt[EXCERPT_SIZE];

	copy_printable(excerpt, command ?: "", sizeof(excerpt));
	pr_err("%s refused '%s': %s%s%s\n", who, excerpt, why->word, why->word[0] ? ": " : "",
	       why->cause);
	persistent_error_log(why, command);
}

char *persistent_error_render(void *unused)
{
	char *text = kvzalloc(sizeof(entries), GFP_KERNEL);
	unsigned int i;

	if (!text)
		return NULL;

	mutex_lock(&log_lock);
	for (i = 0; i < LOG_ENTRIES; i++)
		strlcat(text, entries[(oldest + i) % LOG_ENTRIES], sizeof(entries));
	mutex_unlock(&log_lock);
	return text;
}

void persistent_error_clear(void)
{
	mutex_lock(&log_lock);
	memset(entries, 0, sizeof(entries));
	mutex_unlock(&log_lock);
}
