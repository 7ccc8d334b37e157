// SPDX-License-Identifier: GPL-2.0
/*
 * Starting and stopping a tap that has a direct probe. With no perf counter to do it,
 * we keep the time for which it has run on each CPU.
 */
#include "defined/handlers.h"
#include "defined/listener.h"
#include "direct/cpus.h"
#include "direct/junction.h"

/* Bring @cpu's meter up to the present. */
void persistent_direct_settle(struct persistent_tap *tap, unsigned int cpu)
{
	struct persistent_counter *counter = tap->of_cpu[cpu];
	/* A look that races with the CPU's going down can be a little ahead of the next. */
	u64 now = max(persistent_cpu_uptime(cpu), counter->since);

	if (counter->runs) {
		counter->meter.carried.enabled += now - counter->since;
		counter->meter.carried.running += now - counter->since;
	}
	counter->since = now;
	counter->runs = tap->listener.hear;
}

/* A tap that runs gets the handler that now suits it. After a stop, hits may be under way. */
void persistent_direct_run(struct persistent_tap *tap, bool runs)
{
	unsigned int cpu;

	persistent_listener_set(&tap->listener, runs ? persistent_hearer_for(tap) : NULL);
	for_each_furnished_cpu(cpu, tap->event)
		persistent_direct_settle(tap, cpu);
}
