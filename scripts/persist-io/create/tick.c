// SPDX-License-Identifier: GPL-2.0
/* The module steers its own counters without the tick, but perf steers those that it adopts. */
#include <fcntl.h>
#include <stdlib.h>

#include "create/source.h"
#include "create/tick.h"
#include "machine/host.h"
#include "module/device.h"

/* perf turns a clock's frequency into a period. */
static bool needs_tick(const char *name)
{
	struct recording recording;
	bool needs = false;

	if (!device_try_open(&recording, name))
		return false;
	recording_load_sources(&recording);
	for (u32 i = 0; i < recording.info.nr_sources; i++) {
		const struct perf_event_attr *attr = &recording.sources[i]->attr;

		needs |= attr->freq && (attr->type != PERF_TYPE_SOFTWARE || is_discrete(attr));
	}
	recording_close(&recording);
	return needs;
}

char *tick_notice(const char *name)
{
	struct cpulist *tickless = cpulist_read(AT_FDCWD, "/sys/devices/system/cpu/nohz_full");
	struct buf list = {};
	char *notice = NULL;

	if (tickless)
		cpulist_print(&list, tickless);
	if (list.length && needs_tick(name))
		notice = xasprintf("until '%s' is released, perf keeps the tick running on the nohz_full CPUs (%s); a period, with -c, would not",
				   name, buf_string(&list));
	buf_free(&list);
	free(tickless);
	return notice;
}

void note_tick(const char *name)
{
	char *notice = tick_notice(name);

	if (notice)
		note("%s", notice);
	free(notice);
}
