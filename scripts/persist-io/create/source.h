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
	bool by_name;			/* a tracepoint whose id may be unknown */
};

/* Refuses a name that means nothing. */
void selector_parse(struct selector *selector, const char *name);

/* Enough for the two below. The source need not exist, and tracefs is seldom needed. */
void selector_identify(struct selector *selector, const char *name);
bool selector_exists(struct selector *selector);
bool selector_same(struct selector *a, struct selector *b);

/* Whether the source records every hit by default, rather than being sampled. */
bool is_discrete(const struct perf_event_attr *attr);

/* A file of a tracepoint's folder in tracefs, as from read_file(). */
char *selector_read_tracefs(const struct selector *selector, const char *file);

#endif
