// SPDX-License-Identifier: GPL-2.0
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <linux/perf_persistent.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/pmu.h"
#include "lib/seeded.h"
#include "race/change.h"
#include "race/live.h"
#include "race/shared.h"

int adopt_tracepoint(int control, const char *name, pid_t pid, bool keep, bool running)
{
	struct perf_event_attr wanted = {
		.type = PERF_TYPE_TRACEPOINT,
		.config = tracepoint_id,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_CPU | PERF_SAMPLE_RAW,
		.disabled = !running,
		.write_backward = 1,
		.sample_id_all = 1,
	};
	const size_t size = (1UL + (1 << below(7))) * getpagesize();
	int fds[CPUS], nr = 0, ret;
	void *maps[CPUS] = {};

	for (int cpu = 0; cpu < (pid < 0 ? CPUS : 1); cpu++) {
		fds[nr] = open_perf(&wanted, pid, pid < 0 ? cpu : -1);
		if (fds[nr] < 0 && cpu && errno == ENODEV)
			continue;
		if (fds[nr] < 0)
			err(1, "perf_event_open");
		maps[nr] = mmap(NULL, size, PROT_READ | (keep ? PROT_WRITE : 0), MAP_SHARED,
				fds[nr], 0);
		if (maps[nr++] == MAP_FAILED)
			err(1, "mmap of a perf event");
	}
	ret = adopt_fds(control, name, fds, nr, keep ? PERSISTENT_ADOPT_KEEP : 0);
	while (nr--) {
		munmap(maps[nr], size);
		close(fds[nr]);
	}
	return ret;
}

/* The event goes with the file, unless somebody detaches it or holds it by then. */
static void leave_control(int control)
{
	if (one_in(2)) {
		must(ioctl(control, PERSISTENT_IOC_DETACH));
		tick(DETACHED);
	}
	if (!must_let_go())
		nap(200);
	if (one_in(4) && worked(ioctl(control, PERSISTENT_IOC_ATTACH), EINVAL))
		tick(RELEASED);
}

/* One of FILTERED to SURVIVING, or NR_TICKS for none. The race waits for each, so those come first. */
static enum tick choose_kind(void)
{
	const enum tick kind = FILTERED + below(NR_TICKS - FILTERED);

	for (enum tick unseen = FILTERED; unseen < NR_TICKS; unseen++)
		if (!shared->ticks[unseen])
			return unseen;
	return one_in(2) ? kind : NR_TICKS;
}

static void note_created(enum tick kind)
{
	tick(CREATED);
	if (kind != NR_TICKS)
		tick(kind);
}

void step_create(void)
{
	static const char *const shapes[] = {
		"size=4k", "size=16k", "size=128k", "size=16k mode=keep", "size=32k callchain",
		"size=32k page-faults", "size=16k cs", "size=16k sched:sched_wakeup",
		"size=16k freeze_on=sched:sched_process_exit", "size=8k disabled", "mode=count",
		"size=16k callchain snapshot_on=slow-runq:100ms", "size=8k freeze_on=slow-syscall:1s",
		"size=8k snapshot_on=sched:sched_process_exit freeze_on=slow-runq:1s after=20ms",
		"size=8k slow-io:1ms",
	};
	static const char *const places[] = { "", "", "", "cpus=0", "cpus=2", "cpus=1-2" };
	const char *name = pool_name(), *shape = ANY_OF(shapes);
	const enum tick kind = choose_kind();
	char line[512];
	int control;

	if (kind == SURVIVING && !strcmp(shape, "mode=count"))
		shape = *shapes;
	snprintf(line, sizeof(line), "%s %s %s %s %s\n", name, tracepoint,
		 kind == NR_TICKS ? "" : words_for(kind, shared->roamer), shape, ANY_OF(places));
	if (one_in(2)) {
		if (worked(write_file(PMU "create", line), EEXIST))
			note_created(kind);
		return;
	}
	control = try_control(O_WRONLY);
	if (control < 0)
		return;
	if (write(control, line, strlen(line)) > 0) {
		note_created(kind);
		leave_control(control);
	} else if (errno != EEXIST) {
		err(1, "cannot create %s", line);
	}
	close(control);
}

void step_adopt(void)
{
	const pid_t pid = one_in(3) ? shared->roamer : -1;
	const bool keep = one_in(3);
	int control;

	control = try_control(O_WRONLY);
	if (control < 0)
		return;
	if (!adopt_tracepoint(control, pool_name(), pid, keep, true)) {
		tick(ADOPTED);
		leave_control(control);
	} else if (errno != EEXIST) {
		err(1, "PERSISTENT_IOC_ADOPT");
	}
	close(control);
}

void step_detach(void)
{
	const bool detach = one_in(3);
	const char *name = pool_name();
	char line[64];
	bool done;
	int fd;

	if (one_in(3)) {
		fd = try_node(name, O_WRONLY);
		if (fd < 0)
			return;
		done = detach ? !must(ioctl(fd, PERSISTENT_IOC_DETACH)) :
				worked(ioctl(fd, PERSISTENT_IOC_ATTACH), EINVAL);
		close(fd);
	} else {
		snprintf(line, sizeof(line), "%s%s %s%s\n", detach ? "" : "!", name,
			 one_in(2) ? "!" : " ", pool_name());
		if (!one_in(4))
			*strchr(line, ' ') = '\0';
		done = worked(write_file(PMU "detached", line), ENOENT, EINVAL);
	}
	if (done)
		tick(detach ? DETACHED : RELEASED);
}

/* sysfs gives ENODEV for a file that was removed after its open. */
void step_switch(void)
{
	static const enum tick choices[] = { STARTED, STARTED, STOPPED, CLEARED };
	const enum tick which = ANY_OF(choices);
	const char *path = attr_path(pool_name(), which == CLEARED ? "clear" : "enable");

	if (worked(write_file(path, which == STOPPED ? "0" : "1"), ENOENT, ENODEV))
		tick(which);
}
