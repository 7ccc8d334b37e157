/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_PLAN_H
#define PERSIST_IO_CREATE_PLAN_H

#include <perf_persistent.h>
#include <sys/types.h>

#include "create/source.h"

/* As in the module. */
#define DEFAULT_SIZE (512 << 10)
#define MAX_SIZE (1 << 30)
#define DEFAULT_FREQ 997

/* An event that a definition cannot describe, and that we open ourselves. */
struct plan {
	struct selector *sources;
	size_t nr_sources;
	enum persistent_mode mode;
	u64 size;
	u64 period;
	u64 freq;
	bool callchain;
	bool disabled;
	struct cpulist *cpus;	/* NULL for all */
	pid_t pid;		/* 0 for all */
	int cgroup;		/* its open folder, or -1 */
};

/*
 * The words are those of a definition, with the same limits and defaults, and:
 *   pid=PID  cgroup=PATH  filter=PATTERN[ PATTERN...]<tab>EXPRESSION
 * Exits with a refusal if they make no sense.
 */
void plan_parse(struct plan *plan, char *const *words, int count);

#endif
