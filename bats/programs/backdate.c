// SPDX-License-Identifier: GPL-2.0
/*
 * backdate PID FILE
 *
 * Give FILE the time that it could have if PID had written it at once: that of the
 * last hundredth of a second before PID began.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define SECOND 1000000000LL

static long long now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * SECOND + time.tv_nsec;
}

/* On CLOCK_BOOTTIME, rounded down. */
static long long start_of(const char *pid)
{
	long long ticks;
	char path[64];
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%s/stat", pid);
	file = fopen(path, "r");
	if (!file)
		err(1, "%s", path);
	for (int field = 1; field < 22; field++)
		if (fscanf(file, "%*s") == EOF)
			break;
	if (fscanf(file, "%lld", &ticks) != 1)
		errx(1, "%s has no start time", path);
	fclose(file);
	return ticks * (SECOND / sysconf(_SC_CLK_TCK));
}

int main(int argc, char **argv)
{
	struct timespec times[2] = { { .tv_nsec = UTIME_OMIT } };
	long long time;

	if (argc != 3)
		errx(2, "usage: backdate PID FILE");
	/* In this order, a delay between the clocks cannot make the time too early. */
	time = start_of(argv[1]);
	time -= now(CLOCK_BOOTTIME);
	time += now(CLOCK_REALTIME);
	times[1] = (struct timespec){ time / SECOND, time % SECOND };
	if (utimensat(AT_FDCWD, argv[2], times, 0))
		err(1, "%s", argv[2]);
	return 0;
}
