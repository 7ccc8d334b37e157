// SPDX-License-Identifier: GPL-2.0
/*
 * cost calls COUNT     nanoseconds of CPU time for one getppid(): the median of
 *                      five runs of COUNT
 * cost run COMMAND...  the command's nanoseconds of CPU time and its peak KiB,
 *                      with its children's; its output is thrown away
 * cost hops PROCESSES LAPS
 *                      pass a token round a circle of processes, each of which
 *                      calls getppid(): the nanoseconds that a hop takes by the
 *                      clock, and the machine's task switches in 1000 hops. The
 *                      first lap, in which they start, is left out.
 *
 * CPU time leaves out sleep, over which an emulator that counts instructions
 * moves the clock on.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define RUNS 5

static long long read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static long long cpu_time(void)
{
	return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

static int compare(const void *a, const void *b)
{
	long long x = *(const long long *)a, y = *(const long long *)b;

	return (x > y) - (x < y);
}

static void time_calls(long count)
{
	long long times[RUNS];

	for (int run = 0; run < RUNS; run++) {
		long long start = cpu_time();

		for (long i = 0; i < count; i++)
			syscall(SYS_getppid);
		times[run] = cpu_time() - start;
	}
	qsort(times, RUNS, sizeof(*times), compare);
	printf("%lld\n", (times[RUNS / 2] + count / 2) / count);
}

static long long nanoseconds(const struct timeval *time)
{
	return time->tv_sec * 1000000000LL + time->tv_usec * 1000LL;
}

static void time_command(char *const *argv)
{
	struct rusage usage;
	pid_t pid = fork();
	int status;

	if (!pid) {
		int null = open("/dev/null", O_WRONLY | O_CLOEXEC);

		if (null >= 0 && dup2(null, STDOUT_FILENO) >= 0)
			execvp(argv[0], argv);
		err(127, "%s", argv[0]);
	}
	if (pid < 0 || wait4(pid, &status, 0, &usage) < 0)
		err(1, "cannot run %s", argv[0]);
	if (status)
		errx(1, "%s failed", argv[0]);
	printf("%lld %ld\n", nanoseconds(&usage.ru_utime) + nanoseconds(&usage.ru_stime),
	       usage.ru_maxrss);
}

static long long task_switches(void)
{
	FILE *stat = fopen("/proc/stat", "r");
	long long count = -1;
	char line[256];

	while (stat && fgets(line, sizeof(line), stat) && sscanf(line, "ctxt %lld", &count) != 1)
		;
	if (!stat || count < 0)
		errx(1, "cannot read the task switches in /proc/stat");
	fclose(stat);
	return count;
}

/* Starts a process that passes on what comes from @in, until that ends. Returns its output. */
static int add_runner(int in, int start)
{
	int out[2];
	char token;
	pid_t pid = pipe(out) ? -1 : fork();

	if (pid < 0)
		err(1, "cannot start a process");
	if (!pid) {
		close(start);
		while (read(in, &token, 1) == 1 && syscall(SYS_getppid) >= 0 &&
		       write(out[1], &token, 1) == 1)
			;
		_exit(0);
	}
	close(in);
	close(out[1]);
	return out[0];
}

static void time_hops(long processes, long laps)
{
	long long start = 0, switches = 0, hops = processes * laps;
	int ends[2];
	char token = 0;

	if (pipe(ends))
		err(1, "pipe");
	for (long i = 1; i < processes; i++)
		ends[0] = add_runner(ends[0], ends[1]);
	for (long lap = 0; lap <= laps; lap++) {
		if (lap == 1) {
			switches = task_switches();
			start = read_clock(CLOCK_MONOTONIC);
		}
		if (write(ends[1], &token, 1) != 1 || read(ends[0], &token, 1) != 1)
			errx(1, "the token is lost");
		syscall(SYS_getppid);
	}
	start = read_clock(CLOCK_MONOTONIC) - start;
	printf("%lld %lld\n", start / hops, (task_switches() - switches) * 1000 / hops);
	close(ends[1]);
	while (wait(NULL) > 0)
		;
}

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "calls") && atol(argv[2]) > 0)
		time_calls(atol(argv[2]));
	else if (argc > 2 && !strcmp(argv[1], "run"))
		time_command(argv + 2);
	else if (argc == 4 && !strcmp(argv[1], "hops") && atol(argv[2]) > 1 && atol(argv[3]) > 0)
		time_hops(atol(argv[2]), atol(argv[3]));
	else
		errx(2, "usage: cost calls COUNT | cost run COMMAND... | cost hops PROCESSES LAPS");
	return 0;
}
