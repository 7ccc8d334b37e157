// SPDX-License-Identifier: GPL-2.0
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/perf_persistent.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/pmu.h"
#include "lib/seeded.h"
#include "race/shared.h"
#include "race/slow.h"

void step_slow(void)
{
	static const char *const waits[] = { "slow-syscall:5ms", "slow-runq:10us" };
	/* The race waits for one of each. */
	const bool freezes = !shared->ticks[SLOW_FROZE] || (shared->ticks[SLOW_SNAPPED] && one_in(2));
	const char *proof = freezes ? "frozen" : "snapshots_taken";
	const int control = try_control(O_WRONLY);
	const long long since = now_ms();
	char name[32], line[256];

	if (control < 0)
		return;
	/* No other worker knows the name, so none can have done the trigger's job. */
	snprintf(name, sizeof(name), "slow%d_%lld", getpid(), since);
	snprintf(line, sizeof(line), "%s %s pid=%d size=4k %s=%s\n", name, tracepoint, getpid(),
		 freezes ? "freeze_on" : "snapshot_on", ANY_OF(waits));
	must(write(control, line, strlen(line)));
	while (!must_let_go()) {
		if (must(read_number(attr_path(name, proof)))) {
			tick(freezes ? SLOW_FROZE : SLOW_SNAPPED);
			break;
		}
		/* Its sleep is the slow call, and ends in a wait for a CPU. */
		keep_waiting(since, line);
	}
	close(control);
}
