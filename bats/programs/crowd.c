// SPDX-License-Identifier: GPL-2.0
/*
 * crowd COUNT
 *
 * Have that many threads runnable at one time, behind a real-time one on CPU 0.
 */
#define _GNU_SOURCE
#include <err.h>
#include <sched.h>
#include <stdlib.h>

#define STACK	1024
#define FLAGS	(CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD)

static int leave(void *unused)
{
	(void)unused;
	return 0;
}

int main(int argc, char **argv)
{
	const struct sched_param urgent = { .sched_priority = 1 };
	const int count = argc > 1 ? atoi(argv[1]) : 0;
	char *stacks = calloc(count + 1, STACK);
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(0, &cpus);
	if (!stacks || sched_setaffinity(0, sizeof(cpus), &cpus) ||
	    sched_setscheduler(0, SCHED_FIFO, &urgent))
		err(1, "cannot start");
	/* They inherit the policy, and so queue behind us. */
	for (int i = 1; i <= count; i++)
		if (clone(leave, stacks + i * STACK, FLAGS, NULL) < 0)
			err(1, "cannot start thread %d", i);
	exit(0);
}
