/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_DEFINITION_DURATION_H
#define PERSIST_IO_DEFINITION_DURATION_H

#include "base/util.h"

#define DURATION_RULE "a number with ns, us, ms, s, m or h"

/* Reads just what the module does: digits, perhaps a fraction, and one unit; up to an hour. */
bool duration_of_word(const char *text, u64 *ns);

/* As the module prints it, to be freed. */
char *duration_spell(u64 ns);

/* The same for any form that people type, such as "1m30s"; NULL if it is none, or too long. */
char *duration_respell(const char *typed);

/* Whether the module takes @source for a timed wait, well formed or not. */
static inline bool is_wait(const char *source)
{
	return !strncmp(source, "slow-", strlen("slow-"));
}

/* Refuses @word unless @wait is one that the module knows. */
void check_wait(const char *wait, const char *word);

/* One spelling for each wait, to be freed. A bad one stays as it is. */
char *wait_identity(const char *wait);

/* A typed source in the module's words, to be freed. Only a wait may change. */
char *wait_respell(const char *source);

#endif
