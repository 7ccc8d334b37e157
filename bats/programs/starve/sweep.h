/* SPDX-License-Identifier: GPL-2.0 */
/* Making a call's allocations fail, one after another. */
#ifndef TEST_STARVE_SWEEP_H
#define TEST_STARVE_SWEEP_H

#include <stdbool.h>

#define P		"/sys/bus/event_source/devices/persistent"
#define SHORTAGE	"/sys/module/test_shortage/parameters/"
/* In milliseconds, for what the module leaves to a worker. */
#define PATIENCE	20000

/*
 * Slab and pages go apart, or a slab's refills would shift the numbering. One
 * failure does not stop kvmalloc(), nor reach the code that cleans up, so in a
 * lasting shortage the later allocations fail too, up to LASTING_FAULTS of them.
 * The kernel's fault injection passes over per-CPU memory, so test_shortage fails that.
 */
enum shortage { ONE_OBJECT, ONE_PAGE, LASTING, ONE_PERCPU };

/**
 * struct path - a call under test
 * @name: on the command line
 * @prepare: comes before it, or NULL
 * @call: runs short of memory; returns less than 0 with errno set if it fails
 * @refused: checks a failure, or NULL
 * @finish: checks a success, and undoes it and @prepare
 * @in_worker: the allocations are made by CPU 0's urgent workers
 */
struct path {
	const char *name;
	void (*prepare)(void);
	int (*call)(void);
	void (*refused)(void);
	void (*finish)(void);
	bool in_worker;
};

/*
 * Allocation @first, then every @step-th up to @last; or else those that give @cause.
 * Per-CPU ones are few, so no step passes over any. With @only_percpu, no others fail.
 */
struct choice {
	unsigned int first, step, last;
	const char *cause;
	bool only_percpu;
};

/* The path's, from the command line. */
extern const char *argument;
extern enum shortage shortage;
/* Which of the call's allocations is to fail, from 1; or 0 for none. */
extern unsigned int nth;
/* What the module said of the failure, if the path's @refused asks. */
extern char given_cause[256];

void __attribute__((noreturn, format(printf, 1, 2))) fail(const char *format, ...);
long must(long ret, const char *what);
void put(const char *path, const char *text);

/* The text lasts until the next call, and is empty if there is no such file. */
const char *get(const char *path);

bool has_struck(void);

/* Fail each of the chosen allocations, and print how many that were. */
void sweep(const struct path *path, const struct choice *choice);

#endif
