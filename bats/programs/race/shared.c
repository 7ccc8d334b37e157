// SPDX-License-Identifier: GPL-2.0
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_persistent.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/pmu.h"
#include "lib/seeded.h"
#include "lib/tally.h"
#include "race/shared.h"

struct shared *shared;
const char *tracepoint, *module_path, *module_parameters;
unsigned int tracepoint_id, seconds;
unsigned int step_epoch;

void nap(unsigned int most_ms)
{
	unsigned int left_us = below(most_ms * 1000);

	for (; left_us > SLICE_US && !shared->over; left_us -= SLICE_US)
		usleep(SLICE_US);
	usleep(left_us % SLICE_US);
}

void keep_waiting(long long since, const char *what)
{
	if (now_ms() - since > HANG_MS)
		errx(1, "gave up waiting for %s", what);
	usleep(10000);
}

bool judge(long ret, const char *what, const int *allowed)
{
	if (ret >= 0)
		return true;
	for (; *allowed; allowed++)
		if (errno == *allowed)
			return false;
	if ((step_epoch & 1 || step_epoch != shared->epoch) &&
	    (errno == ENOENT || errno == ENODEV || errno == ENXIO)) {
		tick(FOUND_NO_MODULE);
		return false;
	}
	err(1, "%s", what);
}

int try_node(const char *name, int flags)
{
	int fd = open_node(name, flags);

	return judge(fd, name, (const int[]) { ENOENT, 0 }) ? fd : -1;
}

int try_control(int flags)
{
	int fd = open(CONTROL, flags);

	return judge(fd, CONTROL, (const int[]) { 0 }) ? fd : -1;
}

long check_call(long ret, const char *what)
{
	if (ret < 0)
		err(1, "%s", what);
	return ret;
}

void set_cpus(pid_t pid, unsigned int mask)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	for (int cpu = 0; cpu < CPUS; cpu++)
		if (mask & 1U << cpu)
			CPU_SET(cpu, &set);
	must(sched_setaffinity(pid, sizeof(set), &set));
}

void load_module(const char *file, const char *parameters)
{
	const int fd = check_call(open(file, O_RDONLY), file);

	check_call(syscall(SYS_finit_module, fd, parameters, 0), file);
	close(fd);
}

unsigned long long count_on(int fd, unsigned int index, int cpu)
{
	struct persistent_source_info source = {
		.size = sizeof(source),
		.flags = PERSISTENT_SOURCE_COUNT,
		.index = index,
		.count_cpu = cpu,
	};

	must(ioctl(fd, PERSISTENT_IOC_SOURCE, &source));
	return source.count;
}

bool is_direct(int fd, unsigned int index)
{
	struct persistent_source_info source = { .size = sizeof(source), .index = index };

	must(ioctl(fd, PERSISTENT_IOC_SOURCE, &source));
	return source.state & PERSISTENT_STATE_DIRECT;
}

const char *pool_name(void)
{
	static const char *const names[] = { "pool0", "pool1", "pool2", "pool3" };

	return ANY_OF(names);
}

const char *ledger_name(void)
{
	static char name[32];

	snprintf(name, sizeof(name), LEDGER "%u", shared->ledger);
	return name;
}

const char *lodger_name(enum tenancy which)
{
	return which == OURS ? "lodger0" : "lodger1";
}

const char *any_name(void)
{
	if (one_in(8))
		return lodger_name(below(NR_TENANTS));
	return one_in(2) ? ledger_name() : pool_name();
}

void begin_reading(int fd)
{
	begin_tally(fd);
	for (int cpu = -1; cpu < CPUS; cpu++)
		tallies[1 + cpu].loose = cpu || strncmp(info.name, LEDGER, strlen(LEDGER)) ||
					 (info.origin == PERSISTENT_ORIGIN_PROCESS &&
					  info.mode == PERSISTENT_MODE_KEEP);
}

void end_reading(enum tick which)
{
	__u64 shown = 0;

	for (int cpu = -1; cpu < CPUS; cpu++)
		shown += tallies[1 + cpu].shown;
	shared->ticks[CHECKED] += shown;
	if (shown)
		tick(which);
}
