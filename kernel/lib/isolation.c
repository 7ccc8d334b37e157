// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping our own work off the CPUs of isolcpus= and nohz_full=.
 */
#include <linux/rcupdate.h>
#include <linux/sched/isolation.h>
#include <linux/tick.h>

#include "lib/isolation.h"

static bool is_isolated(unsigned int cpu)
{
	bool isolated;

	/* Newer kernels let a cpuset change the mask. */
	rcu_read_lock();
	isolated = tick_nohz_full_cpu(cpu) || !housekeeping_cpu(cpu, HK_TYPE_DOMAIN);
	rcu_read_unlock();
	return isolated;
}

/* If so, hand work to an unbound queue, which leaves those CPUs out. */
bool persistent_is_on_isolated_cpu(void)
{
	return is_isolated(raw_smp_processor_id());
}

/* For a timer that is idle, and will set itself again: that keeps it where it first ran. */
void persistent_timer_start(struct timer_list *timer, unsigned long expires)
{
	unsigned int cpu;

	timer->expires = expires;
	/* A CPU goes offline only after a grace period, and then its timers are moved. */
	rcu_read_lock();
	for_each_cpu(cpu, cpu_active_mask)
		if (!is_isolated(cpu))
			break;
	if (cpu < nr_cpu_ids && persistent_is_on_isolated_cpu())
		add_timer_on(timer, cpu);
	else
		add_timer(timer);
	rcu_read_unlock();
}

/* An RCU grace period. An expedited one interrupts busy CPUs, also those that we do not use. */
void persistent_wait_for_handlers(void)
{
	if (tick_nohz_full_enabled() || housekeeping_enabled(HK_TYPE_DOMAIN))
		synchronize_rcu();
	else
		synchronize_rcu_expedited();
}
