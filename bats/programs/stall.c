// SPDX-License-Identifier: GPL-2.0
/*
 * stall [-c CPU] [-p] MILLISECONDS...
 *
 * For each length, keep a thread called "victim" runnable but off its CPU for
 * that long, behind a real-time process called "hog". The hog wakes the victim;
 * with -p it preempts it. Prints "VICTIM HOG NANOSECONDS" for each: their pids,
 * and how long the hog really spun.
 */
#define _GNU_SOURCE
#include <err.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static __attribute__((noipa)) long long hog_cpu(long long length)
{
	long long start = now(), spun;

	while ((spun = now() - start) < length)
		;
	return spun;
}

static __attribute__((noipa)) void await_request(int requests, volatile const bool *spins)
{
	char request;

	while (*spins)
		;
	while (read(requests, &request, 1) == 1)
		;
}

int main(int argc, char **argv)
{
	volatile bool *preempts = mmap(NULL, 1, PROT_READ | PROT_WRITE,
				       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	const struct sched_param urgent = { .sched_priority = 1 };
	int option, requests[2], cpu = 1;
	cpu_set_t cpus;
	pid_t victim;

	while ((option = getopt(argc, argv, "c:p")) != -1) {
		if (option == 'c')
			cpu = atoi(optarg);
		else if (option == 'p')
			*preempts = true;
		else
			return 2;
	}
	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus) || pipe(requests))
		err(1, "cannot start");

	prctl(PR_SET_NAME, "victim");
	victim = fork();
	if (!victim) {
		close(requests[1]);
		await_request(requests[0], preempts);
		_exit(0);
	}
	prctl(PR_SET_NAME, "hog");
	if (victim < 0 || sched_setscheduler(0, SCHED_FIFO, &urgent))
		err(1, "cannot become the hog");

	for (int i = optind; i < argc; i++) {
		long long spun;

		/* For the victim to get where it is to be stalled. */
		usleep(100000);
		if (!*preempts && write(requests[1], "", 1) != 1)
			err(1, "cannot wake the victim");
		spun = hog_cpu(atof(argv[i]) * 1e6);
		usleep(50000);
		printf("%d %d %lld\n", victim, getpid(), spun);
	}
	*preempts = false;
	close(requests[1]);
	wait(NULL);
	return 0;
}
