/* SPDX-License-Identifier: GPL-2.0 */
/* What the workers share: the counts, the state of the module, and judging an errno. */
#ifndef TEST_RACE_SHARED_H
#define TEST_RACE_SHARED_H

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

#define CPUS		3
/* Only to end a wait for something that will never come. */
#define HANG_MS		300000
#define SLICE_US	200000
#define LEDGER		"ledger"

enum tick {
	CREATED, ADOPTED, DETACHED, RELEASED, STARTED, STOPPED, CLEARED, QUERIED, READ, MAPPED,
	FOLLOWED, FED, PERF_RECORD, PERF_STAT, KILLED, CPU_CYCLES, CPU_RESUMED, UNLOADED,
	UNLOAD_RACED, UNLOAD_REFUSED, FOUND_NO_MODULE, AUDITED, MADE, LOST, CHECKED,
	RESIZED, SOURCE_ADDED, SOURCE_REMOVED, MARKED, RESTARTED, SNAPSHOT_READ,
	SLOW_FROZE, SLOW_SNAPPED, AUDITED_DIRECT, AUDITED_PERF, AUDITED_SURVIVING,
	OURS_UNLOADED, OURS_HELD, IN_TREE_UNLOADED, IN_TREE_HELD, IN_TREE_DIRECT,
	/* Events made with such words. */
	FILTERED, OF_CGROUP, OF_PID, KPROBED, UPROBED, SURVIVING, NR_TICKS
};

/* The other modules whose tracepoints we probe. */
enum tenancy { OURS, IN_TREE, NR_TENANTS };

/* Any worker may be killed at any point, so there are no locks in here. */
extern struct shared {
	atomic_ullong ticks[NR_TICKS];
	/* Steps begun by the workers that open things. */
	atomic_uint steps;
	/* Odd from the first try at unloading the module until it is back. */
	atomic_uint epoch;
	/* An unload is near; and then, let go of the module and wait. */
	atomic_bool unload_due, hands_off;
	/* A stock perf is running that must not be hurried. */
	atomic_bool perf_busy;
	/* Odd while the roamer is to rest, and the last value that it has obeyed. */
	atomic_uint rest, rested;
	/* Odd while a CPU is away, or on its way. */
	atomic_uint plugs;
	atomic_uint ledger;
	atomic_int roamer;
	atomic_bool over;
} *shared;

extern const char *tracepoint, *module_path, *module_parameters;
extern unsigned int tracepoint_id, seconds;
extern unsigned int step_epoch;

static inline void tick(enum tick which)
{
	shared->ticks[which]++;
}

/* A long one ends with the race. */
void nap(unsigned int most_ms);

static inline bool must_let_go(void)
{
	return shared->hands_off || shared->over;
}

/* The body of a loop that waits for what is sure to happen. */
void keep_waiting(long long since, const char *what);

bool judge(long ret, const char *what, const int *allowed);

/* Did it succeed? Failing is fatal, but with one of the errnos given, or for want of the module. */
#define worked(call, ...)	judge(call, #call, (const int[]) { __VA_ARGS__, 0 })

/* These two give -1 if there is no such thing at present. */
int try_node(const char *name, int flags);
int try_control(int flags);

/* For what cannot fail, since the caller holds the event. */
#define must(call)		check_call(call, #call)

long check_call(long ret, const char *what);
void set_cpus(pid_t pid, unsigned int mask);
void load_module(const char *file, const char *parameters);

/* These ask about source @index of the event that @fd has open. A @cpu of -1 stands for all. */
unsigned long long count_on(int fd, unsigned int index, int cpu);
bool is_direct(int fd, unsigned int index);

/* Anybody may do anything to these, and there are few so that the workers meet. */
const char *pool_name(void);

/* The event that is being audited. Others read it, and change it as licence_of() says. */
const char *ledger_name(void);

/* The event on a tenant's tracepoint. Others only read it, and take its snapshots. */
const char *lodger_name(enum tenancy which);

const char *any_name(void);

/*
 * CPU 0 has one writer, and a ledger never misses a hit of it: there, each gap must be the
 * loss that was reported. perf does not say where in a ring that keeps its losses fell.
 */
void begin_reading(int fd);

/* An open that met no record does not count as a read. */
void end_reading(enum tick which);

#endif
