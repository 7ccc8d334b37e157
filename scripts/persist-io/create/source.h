/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_SOURCE_H
#define PERSIST_IO_CREATE_SOURCE_H

#include <linux/perf_event.h>

#include "machine/cpulist.h"

/* A source as the user named it, and what perf_event_open() needs in order to find it. */
struct selector {
	const char *name;
	struct perf_event_attr attr;	/* only the type and the configs */
	struct cpulist *cpus;		/* those that its PMU serves; NULL for all */
	char *filter;
	char *identity;			/* for one whose numbers may be unknown, such as a tracepoint */
};

/* Refuses a name that means nothing. */
void selector_parse(struct selector *selector, const char *name);

/* Enough for those below. The source need not exist, and tracefs is seldom needed. */
void selector_identify(struct selector *selector, const char *name);
/* 0 if tracefs has none of that name. */
u64 selector_tracepoint_id(struct selector *selector);
/* A probe is taken to, since only the module can tell. */
bool selector_exists(struct selector *selector);
bool selector_same(struct selector *a, struct selector *b);
void selector_free(struct selector *selector);

/* Whether the source records every hit by default, rather than being sampled. */
bool is_discrete(const struct perf_event_attr *attr);

/* A file of a tracepoint's folder in tracefs, as from read_file(). */
char *selector_read_tracefs(const struct selector *selector, const char *file);

#endif
