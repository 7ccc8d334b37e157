// SPDX-License-Identifier: GPL-2.0
/*
 * tally [-b BYTES] [-c COMMAND | -f | -p PASSES] NAME
 *
 * Read an event, check every record, and print a line for each CPU that had any:
 *
 *	cpu=0 shown=N lost=N first=N last=N
 *
 * where first and last are the numbers that source 0, which must be emit's
 * tracepoint, gave. A torn, misnumbered or backdated record is fatal. A ring that
 * follows a task is CPU -1, and a loss of unknown size is -1 too.
 *
 *   -b  the size of a read
 *   -c  run this after one read of ring 0, and so in the middle of a pass
 *   -f  follow with read() until SIGTERM, then take what is left
 *   -p  open and read it this many times; print only the least that was shown
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/device.h"
#include "lib/tally.h"

static volatile sig_atomic_t stopped;
static const char *command;

static void stop(int signal)
{
	stopped = signal;
	/* In case the signal came just before a read that will block. */
	alarm(1);
}

static void follow(int fd)
{
	const struct sigaction action = { .sa_handler = stop };

	sigaction(SIGTERM, &action, NULL);
	sigaction(SIGALRM, &action, NULL);
	while (!stopped) {
		ssize_t length = read(fd, buffer, buffer_size);

		if (length < 0 && errno != EINTR)
			err(1, "read");
		if (length > 0)
			check_frames(length);
	}
	signal(SIGALRM, SIG_IGN);
	/* Finish the pass that read() was in, so that the next one sees all. */
	read_passes(fd);
}

static __u64 read_event(const char *name, bool live)
{
	int fd = open_event(name, O_RDONLY);
	__u64 shown = 0;

	begin_tally(fd);
	if (command && (!read_once(fd, 0) || system(command)))
		errx(1, "could not run in mid-pass: %s", command);
	if (live)
		follow(fd);
	read_passes(fd);
	close(fd);

	for (int cpu = -1; cpu < MAX_CPUS; cpu++)
		shown += tallies[1 + cpu].shown;
	return shown;
}

int main(int argc, char **argv)
{
	__u64 least = -1;
	bool live = false;
	int option, passes = 0;

	while ((option = getopt(argc, argv, "b:c:fp:")) != -1) {
		if (option == 'b')
			buffer_size = atoi(optarg);
		else if (option == 'c')
			command = optarg;
		else if (option == 'f')
			live = true;
		else if (option == 'p')
			passes = atoi(optarg);
		else
			return 2;
	}
	buffer = malloc(buffer_size);
	if (!buffer || optind != argc - 1)
		errx(2, "usage: tally [-b BYTES] [-c COMMAND | -f | -p PASSES] NAME");

	for (int i = 0; i < (passes ?: 1); i++) {
		__u64 shown = read_event(argv[optind], live);

		least = shown < least ? shown : least;
	}
	if (passes) {
		printf("%llu\n", least);
		return 0;
	}
	for (int cpu = -1; cpu < MAX_CPUS; cpu++) {
		const struct tally *t = &tallies[1 + cpu];

		if (t->seen)
			printf("cpu=%d shown=%llu lost=%lld first=%llu last=%llu\n", cpu, t->shown,
			       t->lost, t->first, t->last);
	}
	return 0;
}
