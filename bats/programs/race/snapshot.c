// SPDX-License-Identifier: GPL-2.0
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_persistent.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/pmu.h"
#include "lib/seeded.h"
#include "lib/tally.h"
#include "race/shared.h"
#include "race/snapshot.h"

/* The event is held, or its id might be another's by the time of the request. */
static bool by_hand(const char *name, unsigned long request, struct persistent_by_hand *arg)
{
	const int fd = try_node(name, O_RDONLY), control = try_control(O_WRONLY);
	bool done = false;

	if (fd >= 0 && control >= 0) {
		arg->id = read_number(attr_path(name, "id"));
		done = worked(ioctl(control, request, arg), EOPNOTSUPP, EBUSY);
	}
	if (control >= 0)
		close(control);
	if (fd >= 0)
		close(fd);
	return done;
}

void step_snapshot(void)
{
	struct persistent_by_hand arg = { .size = sizeof(arg) };
	char word[PERSISTENT_NAME_SIZE + 1];
	int fd;

	if (one_in(6)) {
		by_hand(pool_name(), PERSISTENT_IOC_FREEZE, &arg);
		return;
	}
	if (!by_hand(any_name(), PERSISTENT_IOC_SNAPSHOT, &arg))
		return;
	/* By now a newer one may have its place, or its event may be gone. */
	fd = try_node(arg.name, O_RDONLY);
	sprintf(word, "!%s", arg.name);
	if (one_in(3))
		worked(write_file(PMU "detached", word), ENOENT, EINVAL);
	if (fd < 0)
		return;
	buffer_size = 2048 << below(4);
	begin_reading(fd);
	nap(50);
	read_passes(fd);
	end_reading(SNAPSHOT_READ);
	close(fd);
}
