/* SPDX-License-Identifier: GPL-2.0 */
/* The steps of the race that change a live event, and the words that narrow or probe. */
#ifndef TEST_RACE_LIVE_H
#define TEST_RACE_LIVE_H

#include <stdbool.h>

#include "race/shared.h"

/* No event of the race comes to have more, however often it is changed. */
#define MAX_SOURCES	16

/* What others may do to a ledger, which its number decides. */
enum licence { RESIZE_ONLY, CHANGE_ALL, LEAVE_ALONE, NR_LICENCES };

enum licence licence_of(const char *ledger);

/*
 * The words for @kind, from FILTERED to UPROBED. They let all of @pid's hits through,
 * unless it is the roamer, whose events nobody audits.
 */
const char *words_for(enum tick kind, pid_t pid);

/* Where the uprobes are. */
void probed_function(void);

/* These return as write() does. */
int change(const char *name, const char *words);
int write_mark(const char *name);

void step_resize(void);
void step_sources(void);
void step_mark(void);
void step_cgroup(void);

#endif
