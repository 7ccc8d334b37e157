// SPDX-License-Identifier: GPL-2.0
/*
 * The CPUs on which our probes make records: those that are fully up. One that is on
 * its way up or down still hits tracepoints, but could not run the timers and works
 * that a record may call for.
 */
#include <linux/cpuhotplug.h>

#include "direct/cpus.h"
#include "direct/hit.h"

static enum cpuhp_state hotplug_state;

/*
 * One word, so that any CPU can read it. While its CPU is down, that is the uptime.
 * While it is up, it is negative: the uptime less the clock, less one.
 */
static DEFINE_PER_CPU(s64, uptime);

/* Nanoseconds for which @cpu has been making records. */
u64 persistent_cpu_uptime(unsigned int cpu)
{
	s64 word = READ_ONCE(per_cpu(uptime, cpu));

	return word < 0 ? word + 1 + ktime_get_ns() : word;
}

/* These two run in @cpu's own thread, so no probe is under way there. */
static int cpu_up_callback(unsigned int cpu)
{
	this_cpu_write(uptime, persistent_cpu_uptime(cpu) - ktime_get_ns() - 1);
	this_cpu_write(persistent_hit_context, 0);
	return 0;
}

static int cpu_down_callback(unsigned int cpu)
{
	this_cpu_write(persistent_hit_context, PERSISTENT_HIT_DOWN);
	this_cpu_write(uptime, persistent_cpu_uptime(cpu));
	return 0;
}

static bool is_in_probe(unsigned int cpu)
{
	return READ_ONCE(per_cpu(persistent_hit_context, cpu)) & PERSISTENT_HIT_BUSY;
}

/*
 * Let the hits that are under way finish, so that a stopped event's counts stand still.
 * It interrupts no CPU and waits for no thread. A hit that began within the same few
 * instructions can be missed, so this protects no memory.
 */
void persistent_hits_drain(void)
{
	unsigned int cpu;

	smp_mb(); /* the stops, then the looks */
	for_each_online_cpu(cpu)
		while (is_in_probe(cpu))
			cpu_relax();
}

int persistent_direct_init(void)
{
	int ret = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "perf/persistent/direct:online",
				    cpu_up_callback, cpu_down_callback);

	if (ret < 0)
		return ret;
	hotplug_state = ret;
	return 0;
}

void persistent_direct_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
}
