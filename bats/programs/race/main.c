// SPDX-License-Identifier: GPL-2.0
/*
 * race SEED SECONDS TRACEPOINT ID MODULE PARAMETERS
 *
 * Run every kind of operation at once, each in a process of its own, and kill
 * those at random. TRACEPOINT and ID are emit's, and MODULE is the file to load
 * again, with PARAMETERS that give it reserved memory.
 * CPUs 0 to 2 must be online, lib/emit.bash must have been read, and /modules must
 * hold what tenant.c loads. It goes on for SECONDS, and then until every operation
 * has succeeded, or there is no hope of that.
 *
 * It prints how often each operation has succeeded, as '# NAME=COUNT ...', every
 * half minute and at the end. A torn record, a sum that is off or an unexpected
 * errno is fatal. The seed fixes each worker's choices, but not their timing.
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/pmu.h"
#include "lib/seeded.h"
#include "lib/tally.h"
#include "race/audit.h"
#include "race/change.h"
#include "race/live.h"
#include "race/machine.h"
#include "race/perf.h"
#include "race/read.h"
#include "race/shared.h"
#include "race/slow.h"
#include "race/snapshot.h"
#include "race/tenant.h"

#define REPORT_MS	30000
/* Not by the clock, or on a slow machine no step would reach its end. */
#define STEPS_A_KILL	10

static const char *const tick_names[NR_TICKS] = {
	"create", "adopt", "detach", "release", "start", "stop", "clear", "query", "read", "map",
	"follow", "perf-fd", "perf-record", "perf-stat", "sigkill", "hotplug", "cpu-resumed",
	"unload", "unload-raced", "unload-refused", "module-absent", "audit", "audit-made",
	"audit-lost", "records-checked", "resize", "add-source", "remove-source", "mark",
	"cgroup-restart", "snapshot", "slow-freeze", "slow-snapshot", "audit-direct", "audit-perf",
	"audit-surviving", "test-module-unload", "test-module-held", "scsi-unload", "scsi-held-perf",
	"scsi-held-direct", "with-filter", "with-cgroup", "with-pid", "with-kprobe", "with-uprobe",
	"surviving",
};

enum {
	MORTAL = 1,	/* may be killed */
	OPENS = 2,	/* waits while the module is being freed for an unload */
	GREEDY = 4,	/* would starve the others on a slow machine, so rests longer there */
	SCSI = 8,	/* only if the guest has that as a module */
	USER = MORTAL | OPENS,
};

static struct worker {
	const char *name;
	void (*step)(void);
	unsigned int nap_ms, flags;
	pid_t pid;
} workers[] = {
	/* First, since others need its pid. It runs until they have all gone. */
	{ "roamer", step_roam, 20, GREEDY, 0 },
	{ "auditor", step_audit, 10, OPENS, 0 },
	{ "hotplug", step_hotplug, 500, GREEDY, 0 },
	{ "reload", step_reload, 1, 0, 0 },
	{ "stock perf", step_stock_perf, 200, OPENS, 0 },
	{ "create", step_create, 100, USER, 0 },
	{ "create", step_create, 100, USER, 0 },
	{ "adopt", step_adopt, 200, USER, 0 },
	{ "detach", step_detach, 100, USER, 0 },
	{ "switch", step_switch, 100, USER, 0 },
	{ "resize", step_resize, 100, USER, 0 },
	{ "sources", step_sources, 200, USER | GREEDY, 0 },
	{ "mark", step_mark, 100, USER, 0 },
	{ "snapshot", step_snapshot, 200, USER, 0 },
	{ "cgroup", step_cgroup, 200, 0, 0 },
	{ "path", step_choose_path, 300, 0, 0 },
	{ "slow", step_slow, 500, USER | GREEDY, 0 },
	{ "test module", step_cycle_ours, 200, GREEDY, 0 },
	{ "test module's event", step_probe_ours, 200, USER, 0 },
	{ "scsi", step_cycle_in_tree, 200, GREEDY | SCSI, 0 },
	{ "scsi's event", step_probe_in_tree, 200, USER | SCSI, 0 },
	{ "query", step_query, 50, USER, 0 },
	{ "read", step_read, 100, USER, 0 },
	{ "follow", step_follow, 100, USER, 0 },
	{ "map", step_map, 100, USER, 0 },
	{ "perf descriptor", step_perf_fd, 100, USER, 0 },
};

static unsigned int seed;

static void work(const struct worker *worker)
{
	/* At least one step, so that the shortest run has an unload. */
	do {
		const long long began = now_ms();
		long long rest_ms = worker->nap_ms;

		if (worker->flags & OPENS) {
			while (shared->hands_off)
				nap(40);
			shared->steps++;
		}
		step_epoch = shared->epoch;
		worker->step();
		if (worker->flags & GREEDY)
			rest_ms += 4 * (now_ms() - began);
		/* What an unload or a load leaves half done is there only briefly. */
		if (worker->flags & OPENS && shared->epoch & 1)
			rest_ms = 40;
		nap(rest_ms);
	} while (!shared->over || worker == workers);
}

static void start(struct worker *worker)
{
	const unsigned int own_seed = random();

	worker->pid = must(fork());
	if (worker->pid)
		return;
	/* After a failure, the others would wait for it in vain. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	program_invocation_short_name = (char *)worker->name;
	srandom(own_seed);
	set_cpus(0, worker == workers ? ~1U : ~0U);
	work(worker);
	exit(0);
}

static bool is_due(enum tick which)
{
	return which < IN_TREE_UNLOADED || which > IN_TREE_DIRECT || has_in_tree_tenant();
}

static void report(long long elapsed_ms)
{
	char text[256], *available;

	must(read_file("/proc/meminfo", text, sizeof(text)));
	available = strstr(text, "MemAvailable:");
	printf("# seconds=%lld available-MiB=%ld", elapsed_ms / 1000,
	       available ? atol(strchr(available, ' ')) / 1024 : -1);
	for (int i = 0; i < NR_TICKS; i++)
		if (is_due(i))
			printf(" %s=%llu", tick_names[i], shared->ticks[i]);
	putchar('\n');
	fflush(stdout);
}

/* Restart the workers that we have killed. Returns how many are left. */
static int reap(void)
{
	int left = 0, status;

	for (struct worker *worker = workers; worker < workers + COUNT_OF(workers); worker++) {
		if (worker->pid && must(waitpid(worker->pid, &status, WNOHANG))) {
			worker->pid = 0;
			if (worker->flags & MORTAL && WIFSIGNALED(status) &&
			    WTERMSIG(status) == SIGKILL) {
				tick(KILLED);
				if (!shared->over)
					start(worker);
			} else if (status) {
				errx(1, "worker '%s' ended with status %#x; SEED=%u", worker->name,
				     status, seed);
			}
		}
		left += !!worker->pid;
	}
	return left;
}

static bool has_seen_all(void)
{
	for (int i = 0; i < NR_TICKS; i++)
		if (!shared->ticks[i] && is_due(i))
			return false;
	return true;
}

int main(int argc, char **argv)
{
	const long long began = now_ms();
	long long reported = began;
	unsigned int killed_at = 0;

	if (argc != 7)
		errx(2, "usage: race SEED SECONDS TRACEPOINT ID MODULE PARAMETERS");
	seed = strtoul(argv[1], NULL, 0);
	seconds = atoi(argv[2]);
	tracepoint = argv[3];
	tracepoint_id = atoi(argv[4]);
	module_path = argv[5];
	module_parameters = argv[6];
	srandom(seed);

	/* Room for the largest ring, with pages of any size. */
	buffer = malloc(buffer_size + 64UL * getpagesize());
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	if (!buffer || shared == MAP_FAILED)
		err(2, "cannot allocate memory");
	for (size_t i = 0; i < COUNT_OF(workers); i++) {
		if (!(workers[i].flags & SCSI) || has_in_tree_tenant())
			start(&workers[i]);
		shared->roamer = workers->pid;
	}

	while (reap() > 1) {
		const struct worker *victim = &ANY_OF(workers);

		nap(400);
		if (victim->flags & MORTAL && victim->pid &&
		    shared->steps - killed_at >= STEPS_A_KILL) {
			kill(victim->pid, SIGKILL);
			killed_at = shared->steps;
		}
		if (now_ms() - began >= seconds * 1000LL + (has_seen_all() ? 0 : HANG_MS))
			shared->over = true;
		if (now_ms() - reported >= REPORT_MS) {
			reported = now_ms();
			report(reported - began);
		}
	}
	kill(workers->pid, SIGKILL);
	waitpid(workers->pid, NULL, 0);
	report(now_ms() - began);
	return 0;
}
