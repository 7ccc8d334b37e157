// SPDX-License-Identifier: GPL-2.0
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_persistent.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/device.h"
#include "lib/pmu.h"
#include "lib/seeded.h"
#include "lib/tally.h"
#include "race/machine.h"
#include "race/shared.h"

static void set_online(int cpu, bool online)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", cpu);
	if (write_file(path, online ? "1" : "0") < 0)
		err(1, "%s", path);
}

/* No later hotplug can make up for a CPU that the ledger has missed, since we are waiting. */
static void await_recording(int cpu)
{
	const long long since = now_ms();
	int fd;

	step_epoch = shared->epoch;
	fd = shared->hands_off ? -1 : try_node(ledger_name(), O_RDONLY);
	if (fd < 0)
		return;
	set_cpus(shared->roamer, 1U << cpu);
	info = event_info(fd);
	/* A ledger that is not adopted may follow only the auditor, and its other sources may go. */
	if (info.origin != PERSISTENT_ORIGIN_PROCESS)
		info.nr_sources = read_number(attr_path(info.name, "pid")) <= 0;
	for (__u32 i = 0; i < info.nr_sources; i++) {
		struct persistent_source_info source = { .size = sizeof(source), .index = i };
		__u64 before;

		/* An adopted one has only the CPUs that were up when it was opened. */
		must(ioctl(fd, PERSISTENT_IOC_SOURCE, &source));
		if (source.cpu >= 0 && source.cpu != cpu)
			continue;
		before = count_on(fd, i, cpu);
		while (count_on(fd, i, cpu) <= before) {
			before = count_on(fd, i, cpu);
			keep_waiting(since, "a ledger to record on a CPU that came back");
		}
		tick(CPU_RESUMED);
	}
	close(fd);
}

/* One at a time, or the roamer would be driven to CPU 0. */
void step_hotplug(void)
{
	const int cpu = 1 + below(2);

	set_cpus(shared->roamer, ~1U);
	do {
		shared->plugs++;
		set_online(cpu, false);
		if (one_in(2))
			nap(1000);
		set_online(cpu, true);
		shared->plugs++;
		tick(CPU_CYCLES);
	} while (one_in(3) && !shared->over);
	if (one_in(2))
		await_recording(cpu);
}

/* Only new sources heed it, so an event can come to have some of each kind. */
void step_choose_path(void)
{
	bool direct = one_in(2);

	/* The race waits for an audit of each. */
	if (!shared->ticks[AUDITED_DIRECT] != !shared->ticks[AUDITED_PERF])
		direct = !shared->ticks[AUDITED_DIRECT];
	worked(write_file("/sys/module/" MODULE "/parameters/direct", direct ? "Y" : "N"), 0);
}

static void release_all(void)
{
	char names[256], *rest = names, *name, word[80];

	must(read_file(PMU "detached", names, sizeof(names)));
	while ((name = strsep(&rest, "\n")) && *name) {
		snprintf(word, sizeof(word), "!%s", name);
		worked(write_file(PMU "detached", word), ENOENT, EINVAL);
	}
}

/* With so many users the module is never idle by chance. So stop them, and start them again. */
static bool try_unload(unsigned int most_us)
{
	const long long since = now_ms();
	unsigned int steps;

	shared->hands_off = true;
	while (must(read_number("/sys/module/" MODULE "/refcnt"))) {
		release_all();
		keep_waiting(since, "the module's last reference to go");
	}
	shared->hands_off = false;
	if (most_us)
		usleep(below(most_us));

	steps = shared->steps;
	if (unload_module()) {
		if (errno != EWOULDBLOCK)
			err(1, "delete_module");
		tick(UNLOAD_REFUSED);
		return false;
	}
	tick(UNLOADED);
	if (steps != shared->steps)
		tick(UNLOAD_RACED);
	return true;
}

void step_reload(void)
{
	static long long took_ms;
	unsigned int head_start = 16000;

	/* However slow the machine, the module is there for most of the time. */
	nap(1 + (seconds < 40 ? seconds : 40) * 500 + 6 * took_ms);
	shared->unload_due = true;
	while (shared->perf_busy)
		usleep(50000);

	/* The others' head start shrinks until the unload wins. */
	must(setpriority(PRIO_PROCESS, 0, -20));
	took_ms = -now_ms();
	shared->epoch++;
	while (!try_unload(head_start))
		head_start /= 8;

	nap(100);
	load_module(module_path, module_parameters);
	must(setpriority(PRIO_PROCESS, 0, 0));
	shared->epoch++;
	shared->unload_due = false;
	took_ms += now_ms();
}
