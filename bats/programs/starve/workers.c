// SPDX-License-Identifier: GPL-2.0
/*
 * Nobody gets an errno from a work. So here a call fails, with ENOMEM, if the module reports
 * a loss afterwards, and the second call is whatever should mend that. There may be no other
 * event, whose works would be taken for this one's.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_persistent.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/device.h"
#include "lib/pmu.h"
#include "lib/tally.h"
#include "starve/workers.h"

#define NEW		P "/instances/new"
#define LATE_CPU	2
#define LATE_NAME	"2"
#define LATE_ONLINE	"/sys/devices/system/cpu/cpu" LATE_NAME "/online"
#define ABSENT		"/sys/module/test_absent_cpu/parameters/"
#define TAG		1000
#define EMIT		"/usr/bin/emit"

static int control;
static long calls_before;
static unsigned int emitted;

static void note_calls(void)
{
	calls_before = atol(get(SHORTAGE "calls"));
}

static void await_call(void)
{
	for (int waited = 0; atol(get(SHORTAGE "calls")) == calls_before; waited += 10) {
		if (waited > PATIENCE)
			fail("the work has not run");
		usleep(10000);
	}
}

static void emit(void)
{
	emitted++;
	syscall(SYS_fadvise64, (long)TAG, (long)emitted, emitted * 7L + TAG, 0L);
}

static void open_control(void)
{
	control = must(open(CONTROL, O_WRONLY | O_CLOEXEC), CONTROL);
	emitted = 0;
}

static void define(void)
{
	open_control();
	must(write(control, argument, strlen(argument)), argument);
}

/* A CPU that comes up. */

static void run_on(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	must(sched_setaffinity(0, sizeof(set), &set), "sched_setaffinity");
}

static void emit_on_late_cpu(void)
{
	run_on(LATE_CPU);
	emit();
	run_on(0);
}

/* So that there is an old counter to carry a count over from, and a record to keep. */
static void use_and_leave(void)
{
	emit_on_late_cpu();
	put(LATE_ONLINE, "0");
}

static void define_before_absence(void)
{
	put(LATE_ONLINE, "1");
	define();
	use_and_leave();
}

static void define_before_plugging(void)
{
	put(LATE_ONLINE, "0");
	put(ABSENT "unplug", LATE_NAME);
	define();
	put(ABSENT "plug", LATE_NAME);
}

static void adopt_before_absence(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.config = atoi(argument),
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_CPU | PERF_SAMPLE_RAW,
		.write_backward = 1,
	};
	const size_t size = 2 * getpagesize();
	void *ring;
	int perf;

	put(LATE_ONLINE, "1");
	perf = must(open_perf(&attr, -1, LATE_CPU), "perf_event_open");
	ring = mmap(NULL, size, PROT_READ, MAP_SHARED, perf, 0);
	must(ring == MAP_FAILED ? -1 : 0, "mmap");
	open_control();
	must(adopt_fds(control, "new", &perf, 1, 0), "PERSISTENT_IOC_ADOPT");
	munmap(ring, size);
	close(perf);
	use_and_leave();
}

static int resume(void)
{
	if (atoi(get(LATE_ONLINE))) {
		put(NEW "/enable", "1");
	} else {
		put(P "/error_log", "\n");
		note_calls();
		put(LATE_ONLINE, "1");
		await_call();
	}
	if (!strcmp(get(NEW "/lost_cpus"), "\n"))
		return 0;
	errno = ENOMEM;
	return -1;
}

static void check_records(void)
{
	static char room[64 * 1024] __attribute__((aligned(8)));
	const int fd = must(open_node("new", O_RDONLY), "the event's device");
	const struct tally *t = &tallies[1 + LATE_CPU];

	buffer = room;
	buffer_size = sizeof(room);
	begin_tally(fd);
	read_passes(fd);
	close(fd);
	if (t->shown != emitted || t->last != emitted)
		fail("%llu records up to number %llu, not %u", t->shown, t->last, emitted);
	if (atoi(get(NEW "/count")) != (int)emitted)
		fail("the count is not %u, but %s", emitted, get(NEW "/count"));
}

static void check_loss_is_told(void)
{
	const char *log;

	if (strcmp(get(NEW "/lost_cpus"), LATE_NAME "\n"))
		fail("lost_cpus is %s", get(NEW "/lost_cpus"));
	log = get(P "/error_log");
	if (!strstr(log, "Command: new") || !(strstr(log, "memory") || strstr(log, "ENOMEM")))
		fail("error_log does not give the cause: %s", log);
	check_records();
}

static void finish_resumed(void)
{
	static long unharmed;
	const long memory = atol(get(NEW "/memory"));

	if (!nth)
		unharmed = memory;
	if (memory != unharmed)
		fail("the event is charged %ld bytes, and %ld with no fault", memory, unharmed);
	emit_on_late_cpu();
	check_records();
	close(control);
}

/* The maps of a process. It has had another program, whose maps must not answer for the new. */

static struct {
	char maps[4096];
	size_t length;
} found __attribute__((aligned(8))), unharmed;

static int device;
static pid_t child;
static bool has_executed;

static void await_stop(void)
{
	int status;

	must(waitpid(child, &status, WUNTRACED), "waitpid");
	if (!WIFSTOPPED(status))
		fail("the child has ended with status %#x", status);
}

static void sample_first_program(void)
{
	define();
	device = must(open_node("new", O_RDONLY), "the event's device");
	note_calls();
	child = must(fork(), "fork");
	if (!child) {
		emit();
		raise(SIGSTOP);
		execl(EMIT, EMIT, "-d", "200000", "0", NULL);
		_exit(127);
	}
	await_stop();
	await_call();
	has_executed = false;
}

static int query_maps(void)
{
	struct persistent_maps arg = {
		.size = sizeof(arg),
		.pid = child,
		.time = event_info(device).now,
		.buf = (unsigned long)found.maps,
		.buf_size = sizeof(found.maps),
	};

	if (ioctl(device, PERSISTENT_IOC_MAPS, &arg)) {
		if (errno == ENOENT)
			errno = ENOMEM;
		return -1;
	}
	found.length = arg.length;
	return 0;
}

/* The child goes on being sampled, and that alone must bring its maps. */
static int await_maps(void)
{
	for (int waited = 0; query_maps(); waited += 50) {
		if (errno != ENOMEM || waited > PATIENCE)
			return -1;
		usleep(50000);
	}
	return 0;
}

static int sample_second_program(void)
{
	if (has_executed)
		return await_maps();
	has_executed = true;
	note_calls();
	must(kill(child, SIGCONT), "kill");
	await_call();
	return query_maps();
}

static void finish_maps(void)
{
	const struct persistent_map *first = (const void *)found.maps;
	const char *path = found.length ? found.maps + first->path_offset : "nothing";

	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	if (strcmp(path, EMIT))
		fail("the process is said to run %s", path);
	if (!nth)
		unharmed = found;
	if (found.length != unharmed.length || memcmp(found.maps, unharmed.maps, found.length))
		fail("other maps than with no fault");
	close(device);
	close(control);
}

const struct path worker_paths[] = {
	{ "cpu-back", define_before_absence, resume, check_loss_is_told, finish_resumed, false },
	{ "cpu-plugged", define_before_plugging, resume, check_loss_is_told, finish_resumed, false },
	{ "cpu-back-adopted", adopt_before_absence, resume, check_loss_is_told, finish_resumed, false },
	{ "maps", sample_first_program, sample_second_program, NULL, finish_maps, false },
	{},
};
